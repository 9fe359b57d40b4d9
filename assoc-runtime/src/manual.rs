//! The manual. Read [`start`] first. The other pages are for look-up.

macro_rules! pages {
    ($($page:ident: $file:literal,)*) => {$(
        #[doc = concat!(include_str!("manual_links.md"), include_str!(concat!("../docs/", $file)))]
        pub mod $page {}
    )*};
}

pages! {
    start: "start.md",
    hosts: "hosts.md",
    attribute: "attribute.md",
    scopes: "scopes.md",
    recipes: "recipes.md",
    lifetime: "lifetime.md",
    testing: "testing.md",
    limits: "limits.md",
    objective_c: "objective-c.md",
    glossary: "glossary.md",
}
