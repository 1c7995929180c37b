//! Tells a page's content from its scripts, menus and hidden parts.

use super::tree::{Element, Node};

const TAGS: &[&str] = &[
    "audio", "canvas", "dialog", "iframe", "nav", "noembed", "noscript", "script", "select", "style", "svg",
    "template", "textarea", "title", "video", "xml",
];
const ROLES: &[&str] = &["dialog", "menu", "menubar", "navigation", "search"];
const CLASSES: &[&str] = &[
    "breadcrumb",
    "breadcrumbs",
    "cookie-banner",
    "nav",
    "navbar",
    "navfooter",
    "navheader",
    "navigation",
    "skip-link",
    "toc",
];
/// In the class of an answer or a tab, which is hidden only until it is clicked.
const FOLDED: &[&str] = &["accordion", "answer", "collaps", "faq", "pane"];

/// What a page marks as its main part or, failing that, all that is not known to be furniture.
pub fn content(page: &mut Element) -> &Element {
    prune(page, false);
    page.find(&|element| is_main(element) && !element.text().trim().is_empty()).unwrap_or(page)
}

fn is_main(element: &Element) -> bool {
    element.name == "main" || element.attribute("role") == Some("main")
}

fn prune(parent: &mut Element, is_in_content: bool) {
    parent.children.retain_mut(|child| {
        let Node::Element(element) = child else { return true };
        if is_furniture(element) || is_hidden(element) || !is_in_content && is_of_the_site(element) {
            return false;
        }
        let is_content = is_main(element) || ["article", "section", "blockquote"].contains(&element.name.as_str());
        prune(element, is_in_content || is_content);
        true
    });
}

fn is_furniture(element: &Element) -> bool {
    let mut classes = element.attribute("class").unwrap_or_default().split_whitespace();
    TAGS.contains(&element.name.as_str())
        || element.attribute("role").is_some_and(|role| ROLES.contains(&role))
        || element.attribute("id").is_some_and(|id| ["nav", "navbar"].contains(&id))
        || classes.any(|class| CLASSES.contains(&class))
        || is_jump(element) && matches!(element.text().trim(), "#" | "¶" | "§" | "↑")
        || ["ul", "ol"].contains(&element.name.as_str()) && is_all_jumps(element)
}

/// A link to another place on the page.
fn is_jump(element: &Element) -> bool {
    element.name == "a" && element.attribute("href").is_some_and(|target| target.starts_with('#'))
}

/// As a table of contents is.
fn is_all_jumps(element: &Element) -> bool {
    let is_plain_jump = || is_jump(element) && element.find(&Element::is_block).is_none();
    is_plain_jump()
        || !element.has_own_text() && element.heading_level().is_none() && element.elements().all(is_all_jumps)
}

/// A footer, or a header that does not hold the page's own heading.
fn is_of_the_site(element: &Element) -> bool {
    let is = |name, role| element.name == name || element.attribute("role") == Some(role);
    is("footer", "contentinfo") || is("header", "banner") && element.find(&|it| it.heading_level().is_some()).is_none()
}

fn is_hidden(element: &Element) -> bool {
    let attribute = |name| element.attribute(name).unwrap_or_default().to_lowercase().replace(' ', "");
    let is_folded = || {
        let class = attribute("class");
        attribute("hidden") == "until-found"
            || element.attribute("aria-labelledby").is_some()
            || ["tabpanel", "region"].contains(&attribute("role").as_str())
            || FOLDED.iter().any(|word| class.contains(word))
    };
    (element.attribute("hidden").is_some() || attribute("style").contains("display:none")) && !is_folded()
}
