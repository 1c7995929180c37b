//! Tags into a tree of bounded depth, in time that grows no faster than the page.
//!
//! The standard's tree builder promises neither, and most of what it does, mending inline markup, leaves the text as
//! it was.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

/// Elements below this become siblings, as in browsers.
const MAX_DEPTH: usize = 256;

const VOID: &[&str] =
    &["area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt", "fieldset",
    "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend", "li",
    "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
];

pub enum Node {
    Text(String),
    Element(Element),
}

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, attribute: &str) -> Option<usize> {
        self.attribute(attribute)?.trim().parse::<u16>().ok().map(usize::from)
    }

    pub fn is_block(&self) -> bool {
        BLOCKS.contains(&self.name.as_str())
    }

    pub fn heading_level(&self) -> Option<usize> {
        self.name.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| if let Node::Element(element) = child { Some(element) } else { None })
    }

    pub fn has_own_text(&self) -> bool {
        self.children.iter().any(|child| matches!(child, Node::Text(text) if !text.trim().is_empty()))
    }

    /// The first such element inside this one.
    pub fn find(&self, is_wanted: &impl Fn(&Self) -> bool) -> Option<&Self> {
        self.elements().find_map(|child| if is_wanted(child) { Some(child) } else { child.find(is_wanted) })
    }

    /// All that is inside it, spaced as it was written.
    pub fn text(&self) -> String {
        let text = |child: &Node| match child {
            Node::Text(text) => text.clone(),
            Node::Element(element) if element.name == "br" || element.is_block() => element.text() + "\n",
            Node::Element(element) => element.text(),
        };
        self.children.iter().map(text).collect()
    }
}

pub fn parse(html: &str) -> Element {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut tree = Tree { root: Element::default(), open: Vec::new() };
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => tree.start(tag),
            Token::EndTag(tag) => tree.end(&string(&tag.name)),
            Token::String(text) => tree.add(Node::Text(string(&text))),
            _ => {}
        }
    }
    tree.close_to(0);
    tree.root
}

struct Tree {
    root: Element,
    open: Vec<Element>,
}

impl Tree {
    fn start(&mut self, tag: StartTag<()>) {
        let attributes = tag.attributes.iter().map(|(key, value)| (string(key), string(value))).collect();
        let element = Element { name: string(&tag.name), attributes, children: Vec::new() };
        // The end tags that may be left out.
        match element.name.as_str() {
            // What matters in the head is told by its own name.
            "html" | "head" | "body" => return,
            "li" => self.close(&["li"], &["ul", "ol", "table"]),
            "dt" | "dd" => self.close(&["dt", "dd"], &["dl", "table"]),
            "td" | "th" => self.close(&["td", "th"], &["table"]),
            "tr" => self.close(&["tr", "caption"], &["table"]),
            "thead" | "tbody" | "tfoot" => self.close(&["thead", "tbody", "tfoot", "caption"], &["table"]),
            _ => {}
        }
        if element.is_block() {
            self.close(&["p"], &["table", "button"]);
        }
        if VOID.contains(&element.name.as_str()) || tag.self_closing {
            self.add(Node::Element(element));
        } else {
            self.close_to(MAX_DEPTH - 1);
            self.open.push(element);
        }
    }

    fn end(&mut self, name: &str) {
        const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];
        match name {
            "table" => self.close(&[name], &[]),
            _ if HEADINGS.contains(&name) => self.close(HEADINGS, &["table"]),
            _ => self.close(&[name], &["table"]),
        }
    }

    /// Closes the innermost element with one of these `names`, unless one of the `walls` is in the way.
    fn close(&mut self, names: &[&str], walls: &[&str]) {
        let is_among = |element: &Element, names: &[&str]| names.contains(&element.name.as_str());
        let found = self.open.iter().rposition(|element| is_among(element, names) || is_among(element, walls));
        if let Some(depth) = found.filter(|&depth| is_among(&self.open[depth], names)) {
            self.close_to(depth);
        }
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.open.pop()
        {
            self.add(Node::Element(element));
        }
    }

    fn add(&mut self, node: Node) {
        self.open.last_mut().unwrap_or(&mut self.root).children.push(node);
    }
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
