//! Starting and stopping an oracle.

use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;

use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tuner_proto::Token;

use crate::artifacts::{self, Artifacts};
use crate::engine::{Engine, OnEndRunner};
use crate::folder::Lock;
use crate::port::{KerasTunerPorts, Port};
use crate::standby::Standby;
use crate::store::{Lead, Store};
use crate::term::{Node, Term};
use crate::{Config, Error, Reader, StartError, dashboard};

/// What an oracle is doing.
#[derive(Debug, Clone)]
enum Role {
    Leading(Box<Engine>, Arc<OnEndRunner>),
    StandingBy,
    /// With the reason why it cannot go on.
    Broken(String),
}

/// A running oracle.
#[derive(Debug)]
pub struct Oracle {
    address: SocketAddr,
    kerastuner_addresses: Vec<SocketAddr>,
    role: watch::Receiver<Role>,
    stop: CancellationToken,
    task: JoinHandle<()>,
    lock: Lock,
}

impl Oracle {
    /// With [`Config::database`], it may start as a standby.
    pub async fn start(config: Config) -> Result<Self, StartError> {
        let endpoint = config.port().endpoint().await?;
        let (folder, mut lock) = (config.folder.clone(), config.folder.lock().await?);
        // Lets the user who owns the folder write, without knowing the oracle's token.
        let owner = config.access.token().map(|_| Token::from_bits(rand::random()));
        let port = Arc::new(Port::bind(&endpoint, &config.port(), owner.as_ref())?);
        let kerastuner = KerasTunerPorts::bind(&config.kerastuner, &port, &config.access).await?;
        let (address, kerastuner_addresses, tls) = (port.address, kerastuner.addresses.clone(), config.tls.clone());

        let server = config.database.as_ref().map(ToString::to_string);
        let (node, stop) = (Node { config, port, kerastuner }, CancellationToken::new());
        let (sender, role) = watch::channel(Role::StandingBy);
        let run: Pin<Box<dyn Future<Output = ()> + Send>> = match node.config.database.clone() {
            None => {
                let term = lead_folder(&node).await?;
                sender.send_replace(Role::of(&term));
                Box::pin(run_alone(term, sender, stop.clone()))
            }
            Some(database) => {
                folder.check_has_no_database()?;
                let mut standby = Standby::new(&node, database.clone()).await?;
                let first = standby.try_to_lead(&node).await?;
                sender.send_replace(first.as_ref().map_or(Role::StandingBy, |(term, _)| Role::of(term)));
                Box::pin(run_in_turn(node, standby, first, sender, stop.clone()))
            }
        };
        let certificate = tls.as_ref().map(crate::Tls::certificate);
        let published = (server.iter().try_for_each(|server| folder.set_server(server)))
            .and_then(|()| folder.publish(&mut lock, address, owner.as_ref(), certificate.as_deref()));
        if let Err(source) = published {
            stop.cancel();
            run.await;
            return Err(StartError::Folder { path: folder.path().to_owned(), source });
        }
        // Only now, since it runs `on_end`, which finds the oracle through the folder.
        let task = tokio::spawn(run);
        if let Some(tls) = tls {
            let publish = move |certificate: &[u8]| folder.publish_certificate(certificate);
            tokio::spawn(stop.clone().run_until_cancelled_owned(tls.follow_files(publish)));
        }
        Ok(Self { address, kerastuner_addresses, role, stop, task, lock })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The path of a study's page in the dashboard, which is served at [`Self::address`].
    pub fn page_of(study: &str) -> String {
        dashboard::study_path(study)
    }

    /// The addresses of the ports in [`Config::kerastuner`], in their order.
    pub fn kerastuner_addresses(&self) -> &[SocketAddr] {
        &self.kerastuner_addresses
    }

    /// Halts and renames the study of this name, if there is one, and gives its new name.
    pub async fn set_aside(&self, study: &str) -> Result<Option<String>, Error> {
        let Role::Leading(engine, _) = self.role() else { return Err(Error::ShuttingDown) };
        engine.set_aside(study.to_owned()).await
    }

    /// Completes when no `on_end` that this oracle runs is due. [`Self::shut_down`] kills one, and leaves it due.
    pub async fn wait_for_on_end(&self) {
        if let Role::Leading(_, on_end) = self.role() {
            on_end.run_all().await;
        }
    }

    /// Completes only if the oracle can no longer write, which is a bug in it, or as a standby can never take over.
    pub async fn broken(&self) {
        self.breakdown().await;
    }

    pub(crate) async fn breakdown(&self) -> String {
        match self.role.clone().wait_for(|role| matches!(role, Role::Broken(_))).await.as_deref() {
            Ok(Role::Broken(cause)) => cause.clone(),
            _ => WRITER_GONE.to_owned(),
        }
    }

    /// Answers the calls in progress, closes the database and frees the folder.
    pub async fn shut_down(self) {
        self.stop.cancel();
        let _ = self.task.await;
        drop(self.lock);
    }

    fn role(&self) -> Role {
        self.role.borrow().clone()
    }
}

const WRITER_GONE: &str = "the writer has stopped; start the oracle again";

impl Role {
    fn of(term: &Term) -> Self {
        Self::Leading(term.engine.clone().into(), term.on_end.clone())
    }
}

async fn lead_folder(node: &Node) -> Result<Term, StartError> {
    let Config { folder, artifacts: place, .. } = &node.config;
    let (mut store, reader) = (Store::open(&folder.database()).await?, Reader::open(folder).await?);
    if let Some(placement) = store.placement().await.map_err(Error::from)? {
        artifacts::check_place(placement, place.as_ref()).await?;
    }
    let artifacts = Artifacts::open(folder, place.as_ref(), &mut store).await?;
    Term::begin(node, store, reader, artifacts).await
}

async fn run_alone(term: Term, role: watch::Sender<Role>, stop: CancellationToken) {
    term.on_end.start();
    stop.run_until_cancelled(term.engine.writer_gone()).await;
    // The writer ends with the last handle to the engine.
    role.send_replace(Role::Broken(WRITER_GONE.to_owned()));
    term.end().await;
}

async fn run_in_turn(
    node: Node,
    mut standby: Standby,
    mut leading: Option<(Term, Lead)>,
    role: watch::Sender<Role>,
    stop: CancellationToken,
) {
    loop {
        if let Some((term, lead)) = leading {
            role.send_replace(Role::of(&term));
            term.on_end.start();
            let is_deposed = stop.run_until_cancelled(standby.deposed(&term, &lead)).await.is_some();
            role.send_replace(Role::StandingBy);
            if !is_deposed {
                return term.end().await;
            }
            tracing::warn!("no longer leading, since the session with the database has ended or does not answer");
            term.abandon().await;
        }
        tracing::info!("standing by");
        leading = match standby.wait(&node, &stop).await {
            Ok(None) => return,
            Ok(leading) => leading,
            Err(error) => return drop(role.send_replace(Role::Broken(error.to_string()))),
        };
    }
}
