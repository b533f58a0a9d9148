//! The interface may grow, but what `released.txt` lists must stay. To add today's interface to that file:
//!
//! ```sh
//! cargo test --workspace --test released write_baseline -- --ignored
//! ```

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::collections::BTreeSet;

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet,
    MethodDescriptorProto,
};

const BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/released.txt");

type Files = Vec<FileDescriptorProto>;
/// A line for each thing that a client may rely on, in binary or in JSON.
type Facts = BTreeSet<String>;

fn current() -> Files {
    FileDescriptorSet::decode(tuner_proto::DESCRIPTORS).unwrap().file
}

fn facts(files: &Files) -> Facts {
    let mut facts = Facts::new();
    for file in files {
        for service in &file.service {
            let service_name = format!("{}.{}", file.package(), service.name());
            facts.extend(service.method.iter().map(|method| describe_rpc(&service_name, method)));
        }
        add_types(file.package(), &file.message_type, &file.enum_type, &mut facts);
    }
    facts
}

fn describe_rpc(service: &str, rpc: &MethodDescriptorProto) -> String {
    let stream = |is_streamed| if is_streamed { "stream " } else { "" };
    let (input, output) = (stream(rpc.client_streaming()), stream(rpc.server_streaming()));
    format!("{service}/{}: rpc ({input}{}) returns ({output}{})", rpc.name(), rpc.input_type(), rpc.output_type())
}

fn add_types(scope: &str, messages: &[DescriptorProto], enums: &[EnumDescriptorProto], facts: &mut Facts) {
    for message in messages {
        let name = format!("{scope}.{}", message.name());
        facts.insert(format!("{name}: message"));
        facts.extend(message.field.iter().map(|field| format!("{name}.{}", describe_field(message, field))));
        add_types(&name, &message.nested_type, &message.enum_type, facts);
    }
    for each in enums {
        let name = each.name();
        facts.extend(each.value.iter().map(|value| format!("{scope}.{name}.{} = {}", value.name(), value.number())));
    }
}

fn describe_field(message: &DescriptorProto, field: &FieldDescriptorProto) -> String {
    let label = match field.oneof_index {
        _ if field.proto3_optional() => "optional ".to_owned(),
        Some(index) => format!("oneof {} ", message.oneof_decl[index as usize].name()),
        None if field.label() == Label::Repeated => "repeated ".to_owned(),
        None => String::new(),
    };
    let kind = field.type_name.clone().unwrap_or_else(|| format!("{:?}", field.r#type()).to_lowercase());
    format!("{} = {}: {label}{kind}, as {}", field.name(), field.number(), field.json_name())
}

#[test]
fn nothing_that_was_released_has_changed_or_gone() {
    let (released, facts) = (std::fs::read_to_string(BASELINE).unwrap(), facts(&current()));
    assert_ne!(released, "");
    let broken: Vec<_> = released.lines().filter(|line| !facts.contains(*line)).collect();
    assert!(broken.is_empty(), "clients rely on these, which have changed or gone:\n{}", broken.join("\n"));
}

#[test]
#[ignore = "replaces the baseline"]
fn write_baseline() {
    std::fs::write(BASELINE, facts(&current()).into_iter().map(|fact| fact + "\n").collect::<String>()).unwrap();
}

fn message<'a>(files: &'a mut Files, name: &str) -> &'a mut DescriptorProto {
    files.iter_mut().flat_map(|file| &mut file.message_type).find(|message| message.name() == name).unwrap()
}

fn lease(files: &mut Files) -> &mut FieldDescriptorProto {
    &mut message(files, "HeartbeatRequest").field[0]
}

fn rpcs(files: &mut Files) -> &mut Vec<MethodDescriptorProto> {
    &mut files.iter_mut().find_map(|file| file.service.first_mut()).unwrap().method
}

fn decision(files: &mut Files) -> &mut EnumDescriptorProto {
    files.iter_mut().flat_map(|file| &mut file.enum_type).find(|each| each.name() == "Decision").unwrap()
}

fn is_compatible(change: fn(&mut Files)) -> bool {
    let mut files = current();
    change(&mut files);
    facts(&current()).is_subset(&facts(&files))
}

#[test]
fn every_kind_of_break_is_caught() {
    let breaks: &[fn(&mut Files)] = &[
        |files| files[0].package = Some("tuner.v2".into()),
        |files| files.iter_mut().flat_map(|file| &mut file.service).for_each(|it| it.name = Some("Chief".into())),
        |files| drop(rpcs(files).pop()),
        |files| rpcs(files)[0].name = Some("Ask".into()),
        |files| rpcs(files)[0].input_type = Some(".tuner.v1.Idle".into()),
        |files| rpcs(files)[0].output_type = Some(".tuner.v1.Idle".into()),
        |files| rpcs(files)[0].client_streaming = Some(true),
        |files| rpcs(files)[0].server_streaming = Some(true),
        |files| message(files, "GetOracleRequest").name = Some("Empty".into()),
        |files| message(files, "HeartbeatRequest").field.clear(),
        |files| lease(files).number = Some(9),
        |files| lease(files).name = Some("token".into()),
        |files| lease(files).json_name = Some("token".into()),
        |files| lease(files).set_type(Type::Bytes),
        |files| lease(files).set_label(Label::Repeated),
        |files| lease(files).proto3_optional = Some(true),
        |files| message(files, "EndTrialResponse").field[0].type_name = Some(".tuner.v1.Idle".into()),
        |files| message(files, "CreateTrialResponse").field[0].oneof_index = None,
        |files| message(files, "ReportStepRequest").nested_type[0].field[1].set_type(Type::Float),
        |files| drop(decision(files).value.pop()),
        |files| decision(files).value[1].number = Some(9),
        |files| decision(files).value[1].name = Some("DECISION_GO".into()),
    ];
    for (index, change) in breaks.iter().enumerate() {
        assert!(!is_compatible(*change), "break {index} went unnoticed");
    }
}

#[test]
fn additions_and_a_new_order_pass() {
    assert!(is_compatible(|files| {
        let field = FieldDescriptorProto { name: Some("more".into()), number: Some(99), ..lease(files).clone() };
        message(files, "HeartbeatRequest").field.insert(0, field);
        rpcs(files).push(MethodDescriptorProto { name: Some("New".into()), ..Default::default() });
        decision(files).value.push(Default::default());
        files[0].message_type.push(DescriptorProto { name: Some("New".into()), ..Default::default() });
        files.reverse();
    }));
}
