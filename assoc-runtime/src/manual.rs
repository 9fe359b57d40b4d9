//! The manual. Start with [`hosts`], which says what to write for each way of holding an object.

macro_rules! pages {
    ($($page:ident: $file:literal,)*) => {$(
        #[doc = concat!(include_str!("manual_links.md"), include_str!(concat!("../docs/", $file)))]
        pub mod $page {}
    )*};
}

pages! {
    hosts: "hosts.md",
    attribute: "attribute.md",
    scopes: "scopes.md",
    recipes: "recipes.md",
    lifetime: "lifetime.md",
    limits: "limits.md",
    performance: "performance.md",
    objective_c: "objective-c.md",
    architecture: "architecture.md",
}
