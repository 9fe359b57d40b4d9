//! Prints the main content of an HTML page, keeping its scores on the parser's own `Rc<Node>`s.
//!
//! `cargo run --example readability [FILE]`

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::{env, fs, iter};

use assoc_runtime::{associated_property, collect, stats};
use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Node, NodeData, RcDom};

const SAMPLE: &str = r#"<!doctype html><title>Tides</title>
<nav><a href="/">Home</a> <a href="/all">Every article that we have ever published</a></nav>
<article><h1>Why there are two tides a day</h1>
  <p>The Moon pulls the near ocean harder than it pulls the Earth, and the Earth harder than the
  far ocean.</p><p>So the sea bulges on <em>both</em> sides, and we turn through each bulge.</p>
</article>
<footer><p>Subscribe for more.</p></footer>"#;

const HIDDEN: [&str; 7] = ["head", "script", "style", "noscript", "nav", "footer", "aside"];
const PARAGRAPHS: [&str; 11] = ["p", "pre", "li", "dt", "dd", "tr", "h1", "h2", "h3", "h4", "h5"];
const CONTAINERS: [&str; 7] = ["body", "main", "article", "section", "div", "td", "blockquote"];

#[associated_property]
pub(crate) impl NodeExt for Rc<Node> {
    /// How much text there is in and below this node. Text in deeper containers counts less.
    #[associated_property(default, update)]
    fn score(&self) -> usize;

    /// The nearest container around this node. A strong link upwards would leak the page.
    #[associated_property(policy = "assign")]
    fn container(&self) -> Option<Rc<Node>>;

    fn tag(&self) -> &str {
        match &self.data {
            NodeData::Element { name, .. } => &name.local,
            _ => "",
        }
    }

    fn text(&self) -> Option<String> {
        match &self.data {
            NodeData::Text { contents } => Some(contents.borrow().to_string()),
            _ => None,
        }
    }
}

/// In document order and without recursion, as pages can nest deeply.
fn walk(root: &Rc<Node>, skipped: &[&str]) -> impl Iterator<Item = Rc<Node>> {
    let mut pending = vec![root.clone()];
    iter::from_fn(move || {
        let node = pending.pop()?;
        let children = node.children.borrow();
        pending
            .extend(children.iter().rev().filter(|child| !skipped.contains(&child.tag())).cloned());
        Some(node.clone())
    })
}

fn main_content(page: &Rc<Node>) -> Option<Rc<Node>> {
    let nodes: Vec<_> = walk(page, &[&HIDDEN[..], &["a"]].concat()).collect();
    for node in &nodes {
        let container = CONTAINERS.contains(&node.tag()).then(|| node.clone()).or(node.container());
        node.children.borrow().iter().for_each(|child| child.set_container(container.clone()));
        node.set_score(node.text().map_or(0, |text| text.split_whitespace().map(str::len).sum()));
    }
    for node in nodes.iter().rev() {
        let share = if node.text().is_some() { node.score() } else { node.score() * 3 / 4 };
        if let Some(container) = node.container() {
            container.update_score(|score| score + share);
        }
    }
    let containers = nodes.into_iter().filter(|node| CONTAINERS.contains(&node.tag()));
    containers.filter(|node| node.score() > 0).min_by_key(|node| Reverse(node.score()))
}

fn print_text(block: &Rc<Node>, out: &mut impl Write) -> io::Result<()> {
    let mut paragraphs = vec![String::new()];
    for node in walk(block, &HIDDEN) {
        if PARAGRAPHS.contains(&node.tag())
            || CONTAINERS.contains(&node.tag())
            || node.tag() == "br"
        {
            paragraphs.push(String::new());
        }
        paragraphs.last_mut().unwrap().extend(node.text());
    }
    let lines = paragraphs.iter().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).try_for_each(|line| writeln!(out, "{line}"))
}

fn report(html: &str, out: &mut impl Write) -> io::Result<()> {
    let page = html5ever::parse_document(RcDom::default(), Default::default()).one(html);
    match main_content(&page.document) {
        Some(block) => {
            writeln!(out, "Main content: <{}>, score {}\n", block.tag(), block.score())?;
            print_text(&block, out)?;
        }
        None => writeln!(out, "The page has no text.")?,
    }
    let before = stats();
    writeln!(out, "\n{} values on {} nodes", before.associations(), before.hosts())?;
    drop(page);
    let (swept, left) = (collect(), stats().associations());
    writeln!(out, "After dropping the page: {swept} nodes swept, {left} values left")
}

fn main() -> ExitCode {
    let bytes = match env::args_os().nth(1).map(PathBuf::from) {
        Some(path) => match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) => {
                eprintln!("cannot read {}: {error}", path.display());
                return ExitCode::FAILURE;
            }
        },
        None => SAMPLE.into(),
    };
    // UTF-8, unless a byte order mark says otherwise.
    let (html, ..) = encoding_rs::UTF_8.decode(&bytes);
    match report(&html, &mut io::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("cannot print: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
