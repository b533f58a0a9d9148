//! The nodes of a YAML file. They name their children by index, so that an alias is a second link to one node.

#[derive(Clone)]
pub(super) struct Node {
    pub tag: Option<String>,
    pub content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Plain(String),
    Quoted(String),
    List(Vec<Link>),
    Map(Vec<(Node, Link)>),
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub node: usize,
    /// Whether the node is written somewhere else, and so must be copied before it is changed from here.
    pub is_alias: bool,
}

impl Content {
    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Plain(_) | Self::Quoted(_))
    }
}

impl From<Content> for Node {
    fn from(content: Content) -> Self {
        Self { tag: None, content }
    }
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Plain(text) | Content::Quoted(text) => Some(text),
            Content::List(_) | Content::Map(_) => None,
        }
    }

    pub fn is_plain(&self, words: &[&str]) -> bool {
        matches!(&self.content, Content::Plain(text) if words.contains(&text.as_str()))
    }

    /// A node of its own with the same children.
    pub fn copy(&self) -> Self {
        let mut copy = self.clone();
        match &mut copy.content {
            Content::List(items) => items.iter_mut().for_each(|link| link.is_alias = true),
            Content::Map(entries) => entries.iter_mut().for_each(|(_, link)| link.is_alias = true),
            Content::Plain(_) | Content::Quoted(_) => {}
        }
        copy
    }
}
