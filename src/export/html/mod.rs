//! A web page in one file, which loads nothing from elsewhere.

pub mod slides;

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// `class` picks its part of the style sheet.
pub fn page(title: &str, class: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body class=(class) { (body) }
        }
    };
    page.into_string() + "\n"
}

/// One of our own pictures, whose texts are escaped already.
pub fn picture(svg: &str) -> Markup {
    html! { figure { (PreEscaped(svg)) } }
}

/// A lesson's text has a line for each paragraph.
pub fn prose(text: &str) -> Markup {
    html! { @for line in text.lines() { p { (line) } } }
}
