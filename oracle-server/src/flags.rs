//! Reading the values of options that several parts of the oracle have.

use std::time::Duration;

/// Reads the value of a `--listen` option.
pub fn listen(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.to_owned()),
        _ => Err("expected a host and a port, such as `127.0.0.1:50051`"),
    }
}

/// Reads a duration such as `90s` or `1h 30m`. `humantime` alone would take `30M` for months.
pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    humantime::parse_duration(&text.to_lowercase())
}

pub(crate) fn lease_ttl(text: &str) -> Result<Duration, &'static str> {
    let sound = Duration::from_millis(100)..=Duration::from_secs(30 * 86_400);
    let ttl = duration(text).ok().filter(|ttl| sound.contains(ttl));
    ttl.ok_or("expected a duration from `100ms` to `30d`, such as `30s`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capital_m_means_minutes() {
        assert_eq!((duration("30M"), lease_ttl("1M")), (Ok(Duration::from_secs(1800)), Ok(Duration::from_secs(60))));
    }
}
