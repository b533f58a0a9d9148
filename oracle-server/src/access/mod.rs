//! Who may ask for what. One guard stands before the whole port, so a new RPC or page is closed by default.

mod browser;
mod guard;
mod local_user;
mod protocol;
mod refusal;
mod rights;

pub(crate) use self::browser::add_safeguards;
pub(crate) use self::guard::Guard;
pub(crate) use self::local_user::Peer;
pub(crate) use self::protocol::Protocol;
pub(crate) use self::refusal::Refusal;
pub use self::rights::Access;
pub(crate) use self::rights::Right;
