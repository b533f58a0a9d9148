//! `tuner dashboard`: the pages of a folder, with or without its oracle.

use anyhow::Result;
use oracle_server::{Access, Config, Dashboard, Folder, StartError};

use crate::output::{note, print};
use crate::{BadInput, cli};

pub async fn serve(options: cli::Dashboard) -> Result<()> {
    let shutdown = tuner_process::shutdown_token()?;
    let mut config = Config::new(Folder::new(options.dir));
    config.listen = options.listen;
    config.access = options.token_file.map_or(Access::Open, Access::Token);
    config.insecure = options.insecure;
    let dashboard = match Dashboard::bind(&config).await {
        Err(StartError::Empty { path }) => {
            Err(BadInput(format!("there are no studies in {}; name an oracle's folder with `--dir`", path.display())))?
        }
        Err(StartError::Exposed { address }) => Err(BadInput(format!(
            "other machines can reach {address}, and could read every log and model; guard it with `--token-file`, or \
             allow that with `--insecure`"
        )))?,
        bound => bound?,
    };
    print(format_args!("http://{}/", dashboard.address()))?;
    note("Open that address in a browser. Ctrl-C stops the dashboard.");
    shutdown.run_until_cancelled(dashboard.serve()).await;
    Ok(())
}
