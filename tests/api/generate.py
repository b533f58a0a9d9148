#!/usr/bin/env python3
"""Prints Rust code that uses every public item of a checkout's crates, hidden ones included, with its signature.

    tests/api/generate.py [CHECKOUT] > tests/api/v1_2_3.rs

The items come from rustdoc's JSON, whose format is unstable. This reads that of Rust 1.95.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Rustdoc knows a foreign item by where it is defined, which is often a private module.
FOREIGN = {
    r"(?:core|alloc|std)::(\w+)::(?:\w+::)*(\w+)": r"std::\1::\2",
    r"prost::encoding::(?:\w+::)*(\w+)": r"prost::encoding::\1",
    r"bytes::(?:\w+::)*(\w+)": r"prost::bytes::\1",
    r"tonic::service::interceptor::InterceptedService": "tonic::codegen::InterceptedService",
    r"(anyhow|serde_json|indexmap|prost)::(?:\w+::)*(\w+)": r"\1::\2",
    r"serde(?:_core)?::(?:\w+::)*(\w+)": r"serde::\1",
    r"clap_builder::derive::(\w+)": r"clap::\1",
    r"rand(?:_core)?::(?:\w+::)*(\w*Rng)": r"rand::\1",
    r"candle_core::(?:\w+::)*(\w+)": r"tuner_train::candle_core::\1",
    r"tokio::io::\w+::(\w+)": r"tokio::io::\1",
    r"tokio_util::sync::\w+::(\w+)": r"tokio_util::sync::\1",
    r"tonic::(?:request|response|status|codec::decode)::(\w+)": r"tonic::\1",
    r"tonic::(body|client|codec|codegen|service|transport)::(?:\w+::)*(\w+)": r"tonic::\1::\2",
    r"(?:http_body|tower_service)::(?:\w+::)*(\w+)": r"tonic::codegen::\1",
    r"http::(?:\w+::)*(\w+)": r"tonic::codegen::http::\1",
    r"tracing_subscriber::fmt::writer::(\w+)": r"tracing_subscriber::fmt::\1",
    r"futures_core::stream::Stream": "tonic::codegen::tokio_stream::Stream",
}
PRELUDE = r"std::(option|result|string|vec|boxed|clone|cmp|convert|default|marker)::(?!Ordering|Infallible)"
# Users cannot name these, or no promise is made of them.
IGNORED_TRAITS = r"::(StructuralPartialEq|TrivialClone|Freeze|(Unsafe)?Unpin|(Ref)?UnwindSafe|Drop)$"


def only(tagged):
    """The tag and the content of one of rustdoc's enums."""
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


def document(checkout):
    """The JSON of each library."""

    def cargo(*arguments, **variables):
        command = ["cargo", *arguments, "--no-deps", "--locked"]
        return subprocess.check_output(command, cwd=checkout, env={**os.environ, **variables})

    with tempfile.TemporaryDirectory() as folder:
        # Only rustdoc may see RUSTC_BOOTSTRAP, or cargo would build every dependency again.
        rustdoc = Path(folder, "rustdoc")
        options = "-Zunstable-options --output-format json --document-hidden-items"
        rustdoc.write_text(f'#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@" {options}\n')
        rustdoc.chmod(0o755)
        cargo("doc", "--workspace", "--lib", RUSTDOC=str(rustdoc))
    target = json.loads(cargo("metadata", "--format-version=1"))["target_directory"]
    return [json.loads(file.read_text()) for file in sorted(Path(target, "doc").glob("*.json"))]


class Crate:
    def __init__(self, data, public):
        """`public` maps where an item is defined to where it is exported, for all crates."""
        self.data, self.public, self.self_type = data, public, "Self"
        root = self.item(data["root"])
        self.exports = list(self.walk(root, root["name"]))
        for path, item in self.exports:
            if item and str(item["id"]) in data["paths"]:
                public.setdefault(self.origin(item["id"]), path)

    def item(self, number):
        return self.data["index"].get(str(number))

    def origin(self, number):
        return "::".join(self.data["paths"].get(str(number), {}).get("path", []))

    def walk(self, module, prefix):
        """Each exported path, with its item unless another crate defines that."""
        for item in map(self.item, module["inner"]["module"]["items"]):
            kind, inner = only(item["inner"])
            assert not (kind == "use" and inner["is_glob"]), "glob exports are not supported"
            name, item = (inner["name"], self.item(inner["id"])) if kind == "use" else (item["name"], item)
            yield f"{prefix}::{name}", item
            if item and "module" in item["inner"]:
                yield from self.walk(item, f"{prefix}::{name}")

    # Types. One that users cannot name becomes `_`, and so does an `impl Trait` that is returned.

    def path(self, path, lifetime):
        origin = self.origin(path["id"])
        foreign = (re.sub(old, new, origin) for old, new in FOREIGN.items() if re.fullmatch(old, origin))
        name = self.public.get(origin) or next(foreign, None)
        if name:
            return name + self.arguments(path["args"], lifetime)
        alias = (self.item(path["id"]) or {"inner": {}})["inner"].get("type_alias")
        return self.type(alias["type"], lifetime) if alias and not path["args"] else "_"

    def arguments(self, arguments, lifetime):
        kind, inner = only(arguments or "none")
        if kind == "parenthesized":
            output = f" -> {self.type(inner['output'], lifetime)}" if inner["output"] else ""
            return f"({', '.join(self.type(each) for each in inner['inputs'])}){output}"
        parts = []
        for kind, value in map(only, inner["args"] if inner else []):
            parts.append(self.type(value, lifetime) if kind == "type" else lifetime)
        for each in inner["constraints"] if inner else []:
            parts.append(f"{each['name']} = {self.type(each['binding']['equality']['type'], lifetime)}")
        return f"<{', '.join(parts)}>" if parts else ""

    def type(self, tagged, lifetime="'_"):
        kind, inner = only(tagged)
        if kind == "resolved_path":
            return self.path(inner, lifetime)
        if kind in ("generic", "primitive"):
            return self.self_type if inner == "Self" else inner
        if kind == "borrowed_ref":
            named = "'static " if "'static" in (lifetime, inner["lifetime"]) else ""
            return f"&{named}{'mut ' * inner['is_mutable']}{self.type(inner['type'], lifetime)}"
        if kind == "tuple":
            return f"({', '.join(self.type(each, lifetime) for each in inner)}{',' * (len(inner) == 1)})"
        if kind == "slice":
            return f"[{self.type(inner, lifetime)}]"
        if kind == "array":
            return f"[{self.type(inner['type'], lifetime)}; {inner['len']}]"
        if kind == "dyn_trait":
            return f"(dyn {' + '.join(self.path(each['trait'], lifetime) for each in inner['traits'])})"
        if kind == "qualified_path":
            owner = self.type(inner["self_type"], lifetime)
            if inner["trait"]["path"]:
                owner = f"<{owner} as {self.path(inner['trait'], lifetime)}>"
            elif self.origin(inner["trait"]["id"]).endswith("::GrpcService"):
                # A bare `T::Error` is ambiguous once the bounds of tonic's impl and of its method are joined.
                owner = f"<{owner} as tonic::client::GrpcService<tonic::body::Body>>"
            return f"{owner}::{inner['name']}"
        return "_"

    def bounds(self, bounds):
        traits = [each["trait_bound"] for each in bounds if "trait_bound" in each]
        named = [
            "for<'a> " + self.path(it["trait"], "'a") if it["generic_params"] else self.path(it["trait"], "'static")
            for it in traits
            if it["modifier"] == "none"
        ]
        return " + ".join([*named, "'static"])

    def generics(self, *lists):
        """The names of the type parameters, and what is required of them."""
        names, clauses = [], []
        for generics in lists:
            for each in generics["params"]:
                if "type" in each["kind"] and not each["kind"]["type"]["is_synthetic"]:
                    names.append(each["name"])
                    clauses.append(f"{each['name']}: {self.bounds(each['kind']['type']['bounds'])}")
            for each in filter(None, (each.get("bound_predicate") for each in generics["where_predicates"])):
                clauses.append(self.type(each["type"], "'static") + ": " + self.bounds(each["bounds"]))
        return names, clauses

    # Statements that compile only while an item is as it was.

    def call(self, path, function, names=(), clauses=()):
        own, required = self.generics(function["generics"])
        names, clauses = [*names, *own], [*clauses, *required]

        def named(tagged):
            """The type, with a parameter of its own in place of each `impl Trait`."""
            if isinstance(tagged, list):
                return list(map(named, tagged))
            if not isinstance(tagged, dict):
                return tagged
            if "impl_trait" not in tagged:
                return {key: named(value) for key, value in tagged.items()}
            bounds = self.bounds(named(tagged["impl_trait"]))
            names.append(f"Impl{len(names)}")
            clauses.append(f"{names[-1]}: {bounds}")
            return {"generic": names[-1]}

        arguments = ", ".join(f"any::<{self.type(named(each))}>()" for _, each in function["sig"]["inputs"])
        output = self.type(function["sig"]["output"] or {"tuple": []})
        path += f"::<{', '.join(own)}>" if own else ""
        statement = f"let _: {output} = {path}({arguments}){'.await' * function['header']['is_async']};"
        if not names:
            return statement
        return f"{{ async fn generic<{', '.join(names)}>() where {', '.join(clauses)} {{ {statement} }} }}"

    def members(self, owner, numbers, names=(), clauses=()):
        for item in map(self.item, numbers):
            kind, inner = only(item["inner"])
            if kind == "function":
                yield self.call(f"<{owner}>::{item['name']}", inner, names, clauses)
            elif kind == "assoc_const" and not names:
                yield f"let _: {self.type(inner['type'])} = <{owner}>::{item['name']};"

    def fields(self, shape):
        """The name and the type of each public field of a struct or a variant."""
        _, inner = only(shape)
        numbers = inner["fields"] if isinstance(inner, dict) else inner or []
        for item in (self.item(number) for number in numbers if number is not None):
            yield re.sub("^type$", "r#type", item["name"]), self.type(item["inner"]["struct_field"])

    def impls(self, numbers):
        traits = {}
        for impl in (self.item(number)["inner"]["impl"] for number in numbers):
            if impl["blanket_impl"] or impl["is_negative"]:
                continue
            self.self_type = self.type(impl["for"], "'static" if impl["trait"] else "'_")
            names, clauses = self.generics(impl["generics"])
            if not impl["trait"]:
                yield from self.members(self.self_type, impl["items"], names, clauses)
            elif not names and not re.search(IGNORED_TRAITS, self.origin(impl["trait"]["id"])):
                trait = self.path(impl["trait"], "'static")
                if not re.search(r"\b_\b", f"{trait} {self.self_type}"):
                    traits.setdefault(self.self_type, []).append(trait)
        for owner, bounds in traits.items():
            yield f"{{ fn implements() where {owner}: {' + '.join(sorted(bounds))} {{}} }}"

    def statements(self, path, item):
        yield f"use {path} as _;"
        kind, inner = only(item["inner"]) if item else (None, None)
        if kind == "function":
            yield self.call(path, inner)
        elif kind in ("constant", "static"):
            yield f"let _: &{self.type(inner['type'])} = &{path};"
        elif kind == "type_alias" and not inner["generics"]["params"]:
            yield f"let _: {self.type(inner['type'])} = any::<{path}>();"
        elif kind == "trait":
            self.self_type = "This"
            yield from self.members("This", inner["items"], ["This"], [f"This: {path} + 'static"])
        elif kind in ("struct", "enum"):
            self.self_type = path + ("<()>" if self.generics(inner["generics"])[0] else "")
            value = f"any::<{self.self_type}>()"
            for name, field in self.fields(inner["kind"]) if kind == "struct" else []:
                yield f"let _: &{field} = &{value}.{name};"
            for variant in map(self.item, inner.get("variants", [])):
                shape = variant["inner"]["variant"]["kind"]
                name, fields = f"{path}::{variant['name']}", list(self.fields(shape))
                if only(shape)[0] == "struct":
                    for field, of in fields:
                        yield f"if let {name} {{ {field}: field, .. }} = &{value} {{ let _: &{of} = field; }}"
                else:
                    arguments = ", ".join(f"any::<{of}>()" for _, of in fields)
                    yield f"let _ = {name}({arguments});" if fields else f"let _ = {name};"
            yield from self.impls(inner["impls"])


def main():
    public = {}
    crates = [Crate(data, public) for data in document(sys.argv[1] if len(sys.argv) > 1 else ".")]
    print("// Written by generate.py for one release. Never edit it.\n\nuse crate::any;")
    for crate in crates:
        for path, item in sorted(crate.exports, key=lambda export: export[0]):
            body = "".join(f"    {statement}\n" for statement in crate.statements(path, item))
            body = re.sub(PRELUDE, "", body)
            print(f"\nasync fn {path.replace('::', '__')}() {{\n{body}}}")


if __name__ == "__main__":
    main()
