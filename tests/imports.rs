//! Imports between the modules of each crate run one way.
//!
//! An import leads to the file that defines the item, through any re-exports. So a file that only declares and
//! re-exports takes no part. Test code is left out.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// From the top down. A module that is not listed is below them all.
const ORACLE_LAYERS: [&[&str]; 7] = [
    &["cli", "server", "standby", "term", "copy", "dashboard_server"],
    &["config"],
    &["port", "access"],
    &["rpc", "dashboard", "kerastuner", "backup", "health", "metrics_page"],
    &["engine"],
    &["artifacts"],
    &["store"],
];

/// The segments of a path. Those of a module start below its crate.
type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    children: Vec<String>,
    /// Modules within its file, which hold generated code and aliases.
    inline: Vec<String>,
    defines_items: bool,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    /// Every path that it names, as written.
    paths: Vec<Segments>,
}

impl Module {
    fn add_use(&mut self, mut path: Segments, tree: &UseTree) {
        let (last, alias) = match tree {
            UseTree::Path(it) => return self.add_use([path, vec![it.ident.to_string()]].concat(), &it.tree),
            UseTree::Group(it) => return it.items.iter().for_each(|tree| self.add_use(path.clone(), tree)),
            UseTree::Glob(_) => return self.paths.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        let alias = alias.unwrap_or_else(|| path.last().unwrap().clone());
        // Following `use anyhow::anyhow` would never end.
        if alias != path[0] {
            self.aliases.insert(alias, path.clone());
        }
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let attributes: &[_] = match item {
            Item::Fn(it) => &it.attrs,
            Item::Impl(it) => &it.attrs,
            Item::Mod(it) => &it.attrs,
            Item::Use(it) => &it.attrs,
            _ => &[],
        };
        let is_test = |it: &syn::Attribute| it.parse_args::<syn::Ident>().is_ok_and(|flag| flag == "test");
        match item {
            _ if attributes.iter().any(is_test) => {}
            Item::Use(it) => self.add_use(Vec::new(), &it.tree),
            Item::Mod(it) if it.content.is_some() => self.inline.push(it.ident.to_string()),
            Item::Mod(it) => self.children.push(it.ident.to_string()),
            _ => {
                self.defines_items = true;
                visit::visit_item(self, item);
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn read(folder: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join("src");
        let (mut modules, mut unread) = (BTreeMap::new(), vec![Segments::new()]);
        while let Some(name) = unread.pop() {
            let files = [format!("{}.rs", name.join("/")), format!("./{}/mod.rs", name.join("/")), "lib.rs".into()];
            let text = files.iter().find_map(|file| std::fs::read_to_string(source.join(file)).ok()).unwrap();
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&text).unwrap());
            unread.extend(module.children.iter().map(|child| [name.clone(), vec![child.clone()]].concat()));
            modules.insert(name, module);
        }
        Self(modules)
    }

    /// The module that defines what `path` names in the module `from`. For a foreign item, the one that imports it.
    fn resolve(&self, from: &[String], path: &[String]) -> Segments {
        let (Some((first, rest)), module) = (path.split_first(), &self.0[from]) else { return from.to_vec() };
        match (first.as_str(), module.aliases.get(first)) {
            ("crate", _) => self.resolve(&[], rest),
            ("self", _) => self.resolve(from, rest),
            ("super", _) => self.resolve(&from[..from.len() - 1], rest),
            _ if module.inline.contains(first) => [from, &path[..1]].concat(),
            _ if module.children.contains(first) => self.resolve(&[from, &path[..1]].concat(), rest),
            (_, Some(meaning)) => self.resolve(from, &[meaning, rest].concat()),
            (_, None) => from.to_vec(),
        }
    }

    /// Pairs of a module and another that it imports from.
    fn imports(&self) -> BTreeSet<(String, String)> {
        let modules = self.0.iter().filter(|(_, module)| module.defines_items);
        let pairs = modules.flat_map(|(from, it)| it.paths.iter().map(move |path| (from, self.resolve(from, path))));
        pairs.filter(|(from, to)| *from != to).map(|(from, to)| (from.join("::"), to.join("::"))).collect()
    }
}

/// The shortest way along `imports` from `start` back to itself, without its end.
fn circle_from<'a>(start: &'a str, imports: &'a BTreeSet<(String, String)>) -> Option<Vec<&'a str>> {
    let (mut seen, mut ways) = (BTreeSet::new(), VecDeque::from([vec![start]]));
    while let Some(way) = ways.pop_front() {
        for (_, to) in imports.iter().filter(|(from, to)| way.last() == Some(&&**from) && seen.insert(to)) {
            if to == start {
                return Some(way);
            }
            ways.push_back([&way[..], &[to]].concat());
        }
    }
    None
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut found = BTreeSet::new();
    for folder in [".", "oracle-server", "proto", "tuner-core", "tuner-process", "tuner-train", "tuner-worker"] {
        let imports = Crate::read(folder).imports();
        for mut circle in imports.iter().filter_map(|(from, _)| circle_from(from, &imports)) {
            let least = (0..circle.len()).min_by_key(|index| circle[*index]).unwrap();
            circle.rotate_left(least);
            found.insert(format!("{folder}/src: crate::{}", circle.join(" -> crate::")));
        }
    }
    assert!(found.is_empty(), "the last of each line imports the first: {found:#?}");
}

#[test]
fn no_part_of_the_oracle_imports_from_a_layer_above_it() {
    let depth = |module: &str| {
        let top = module.split("::").next().unwrap();
        ORACLE_LAYERS.iter().take_while(|layer| !layer.contains(&top)).count()
    };
    let imports = Crate::read("oracle-server").imports();
    assert!(imports.contains(&("cli".into(), "server".into())), "the imports were not read");
    let upward: Vec<_> = imports.iter().filter(|(from, to)| depth(to) < depth(from)).collect();
    assert!(upward.is_empty(), "{upward:#?}");
}
