//! The names of the oracle's RPCs, and of their errors.

use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, MethodDescriptor};
use tonic::Code;

/// The path of each RPC is this and its name.
pub(crate) const CALLS: &str = "/tuner.v1.Oracle/";

/// gRPC's status codes, in order.
const CODES: &str = "ok cancelled unknown invalid_argument deadline_exceeded not_found already_exists \
                     permission_denied resource_exhausted failed_precondition aborted out_of_range unimplemented \
                     internal unavailable data_loss unauthenticated";

pub(crate) static METHODS: LazyLock<Vec<MethodDescriptor>> = LazyLock::new(|| {
    let pool = DescriptorPool::decode(tuner_proto::DESCRIPTORS).unwrap_or_default();
    pool.services().flat_map(|service| Vec::from_iter(service.methods())).collect()
});

pub(crate) fn method(path: &str) -> Option<&'static MethodDescriptor> {
    let name = path.strip_prefix(CALLS)?;
    METHODS.iter().find(|method| method.name() == name)
}

pub(crate) fn code_name(code: Code) -> &'static str {
    CODES.split(' ').nth(code as usize).unwrap_or("unknown")
}
