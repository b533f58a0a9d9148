//! Every RPC as JSON over HTTP. The proto's descriptors turn a request into a gRPC call, so none is written twice.

use std::convert::Infallible;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::header::CONTENT_TYPE;
use axum::http::uri::PathAndQuery;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use bytesize::ByteSize;
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor};
use serde::de::DeserializeSeed;
use serde_json::{Value as Json, json};
use tokio_stream::StreamExt;
use tonic::client::Grpc;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::{Code, Status};
use tuner_core::hint;

use crate::schema::{self, CALLS, METHODS, code_name};

/// Twice what a gRPC message may hold, since JSON is longer.
const LARGEST_BODY: ByteSize = ByteSize::mib(8);

/// Makes the call among `calls` that the request's path names. A stream is one message to a line, in either direction.
pub(crate) async fn call(calls: Router, request: Request<Body>) -> Result<Response, Status> {
    let path = PathAndQuery::try_from(request.uri().path()).map_err(invalid)?;
    let method = schema::method(path.path()).ok_or_else(|| {
        let name = path.path().trim_start_matches(CALLS);
        let known = hint::alternatives(name, "calls", METHODS.iter().map(MethodDescriptor::name));
        Status::unimplemented(format!("there is no call `{name}`; {known}"))
    })?;
    let body = to_bytes(request.into_body(), LARGEST_BODY.as_u64() as usize).await;
    let body = body.map_err(|error| invalid(format!("cannot read a body of up to {LARGEST_BODY}: {error}")))?;
    let requests = tonic::Request::new(tokio_stream::iter(messages(method, &body)?));

    let mut grpc = Grpc::new(calls).max_decoding_message_size(usize::MAX);
    if !method.is_server_streaming() {
        let answer = grpc.client_streaming(requests, path, Dynamic(method.output())).await?;
        return Ok(([(CONTENT_TYPE, "application/json")], line(answer.get_ref())).into_response());
    }
    let answers = grpc.streaming(requests, path, Dynamic(method.output())).await?.into_inner();
    let lines = answers
        .map(|answer| Ok::<_, Infallible>(answer.map_or_else(|status| line(&error(&status)), |answer| line(&answer))));
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response())
}

/// The answer to a call that has failed.
pub(crate) fn failure(status: &Status) -> Response {
    let http = match status.code() {
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound | Code::Unimplemented => StatusCode::NOT_FOUND,
        Code::AlreadyExists | Code::Aborted => StatusCode::CONFLICT,
        Code::ResourceExhausted => StatusCode::INSUFFICIENT_STORAGE,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (http, [(CONTENT_TYPE, "application/json")], line(&error(status))).into_response()
}

fn error(status: &Status) -> Json {
    json!({"error": {"code": code_name(status.code()), "message": status.message()}})
}

fn invalid(problem: impl ToString) -> Status {
    Status::invalid_argument(problem.to_string())
}

fn line(message: &impl serde::Serialize) -> String {
    serde_json::to_string(message).unwrap_or_else(|cause| error(&Status::internal(cause.to_string())).to_string())
        + "\n"
}

/// An empty body stands for an empty message.
fn messages(method: &MethodDescriptor, body: &[u8]) -> Result<Vec<DynamicMessage>, Status> {
    let input = method.input();
    let read = |json: serde_json::Result<Json>| {
        let message = json.and_then(|json| input.clone().deserialize(json));
        message.map_err(|error| invalid(format!("expected a {} as JSON: {error}", input.name())))
    };
    let messages = serde_json::Deserializer::from_slice(body).into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    match messages.len() {
        0 => Ok(vec![DynamicMessage::new(input)]),
        2.. if !method.is_client_streaming() => Err(invalid(format!("{} takes one message", method.name()))),
        _ => Ok(messages),
    }
}

/// Sends any message, and reads answers of the given type.
#[derive(Clone)]
struct Dynamic(MessageDescriptor);

impl Codec for Dynamic {
    type Encode = DynamicMessage;
    type Decode = DynamicMessage;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Encoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn encode(&mut self, message: DynamicMessage, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.encode(buffer).map_err(invalid)
    }
}

impl Decoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<DynamicMessage>, Status> {
        DynamicMessage::decode(self.0.clone(), buffer).map(Some).map_err(|error| Status::internal(error.to_string()))
    }
}
