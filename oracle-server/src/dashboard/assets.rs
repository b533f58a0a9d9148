//! The styles and scripts, which are part of the program.

pub const PAGE_CSS: &str = include_str!("assets/page.css");
pub const CHARTS_CSS: &str = include_str!("assets/charts.css");
pub const TIPS_JS: &str = include_str!("assets/tips.js");

/// An asset's media type and its content.
pub fn named(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "page.css" => ("text/css", PAGE_CSS),
        "charts.css" => ("text/css", CHARTS_CSS),
        "controls.css" => ("text/css", include_str!("assets/controls.css")),
        "tips.js" => ("text/javascript", TIPS_JS),
        "morph.js" => ("text/javascript", include_str!("assets/morph.js")),
        "live.js" => ("text/javascript", include_str!("assets/live.js")),
        "controls.js" => ("text/javascript", include_str!("assets/controls.js")),
        "ranges.js" => ("text/javascript", include_str!("assets/ranges.js")),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => return None,
    })
}
