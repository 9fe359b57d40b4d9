//! What a reader in another crate learns from an accessor's docs.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprLit, Item, Lit, Meta, TraitItem};

/// The docs of a method in the trait that `pub impl` declares for these items, a line for each `///`.
fn docs_of(method: &str, items: &TokenStream) -> String {
    let expansion = crate::expand(quote!(), quote!(pub impl Ext for H { #items }));
    let file: syn::File = syn::parse2(expansion).unwrap();
    let Item::Trait(declared) = &file.items[0] else { panic!("no trait comes first") };
    let found = declared.items.iter().find_map(|item| match item {
        TraitItem::Fn(function) if function.sig.ident == method => Some(function),
        _ => None,
    });

    let mut lines = Vec::new();
    for attribute in &found.unwrap().attrs {
        let Meta::NameValue(pair) = &attribute.meta else { continue };
        let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &pair.value else { continue };
        if pair.path.is_ident("doc") {
            lines.push(text.value().trim().to_owned());
        }
    }
    lines.join("\n")
}

#[test]
fn a_getter_says_whether_it_clones_or_lends() {
    let items = quote! {
        /// Mine.
        fn owned(&self) -> Option<String>;
        /// Mine.
        #[associated_property(default)]
        fn lent(&self) -> Lent<String>;
        /// Mine.
        #[associated_property(mutable)]
        fn scoped(&self, scope: &Scope) -> Option<&String>;
        /// Mine.
        #[associated_property(fallback)]
        fn spare(&self) -> u8;
    };
    assert_eq!(
        docs_of("owned", &items),
        "Mine.\n\nReturns a clone of `owned`. If it is unset, this returns `None`."
    );
    assert_eq!(
        docs_of("lent", &items),
        "Mine.\n\nLends `lent`, without a clone. If it is unset, its default is stored first."
    );
    assert!(docs_of("scoped", &items).contains("Lends `scoped`"));
    assert!(docs_of("scoped", &items).ends_with("To change it in place, use `scoped_mut`."));
    assert!(docs_of("spare", &items).ends_with("a fallback, which is not stored."));
}

#[test]
fn getter_and_setter_say_whether_a_link_is_weak() {
    let items = quote! {
        /// Mine.
        #[associated_property(policy = "assign")]
        fn parent(&self) -> Option<Arc<Node>>;
        /// Mine.
        fn child(&self) -> Option<Arc<Node>>;
        /// Mine.
        #[associated_property(policy = "assign")]
        fn aliased(&self) -> Option<NodeRef>;
        /// Mine.
        #[associated_property(policy = "assign")]
        fn count(&self) -> Option<u8>;
    };
    for prefix in ["", "set_"] {
        let docs = |property| docs_of(&format!("{prefix}{property}"), &items);
        assert!(docs("parent").contains("The link is weak"));
        assert!(docs("child").contains("The link is strong"));
        assert!(docs("aliased").contains("A shared pointer is kept weak"));
        assert!(!docs("count").contains("weak"));
    }
}

#[test]
fn a_setter_says_whether_it_moves_or_copies() {
    let items = quote! {
        #[associated_property(fallback)]
        fn moved(&self) -> String;
        #[associated_property(policy = "copy", replace)]
        fn copied(&self) -> Option<String>;
        #[associated_property(policy = "copy_nonatomic")]
        fn pointer(&self) -> Option<Arc<Node>>;
    };
    assert_eq!(docs_of("set_moved", &items), "Sets `moved`. The value is moved in.");
    assert!(docs_of("set_copied", &items).ends_with("keeps a copy of the value."));
    assert!(docs_of("replace_copied", &items).ends_with("keeps a copy of the value."));
    assert!(docs_of("set_pointer", &items).ends_with("a new pointer to a copy of the value."));
}

#[test]
fn an_accessor_that_stores_nothing_says_nothing_of_storing() {
    let items = quote! {
        #[associated_property(take, clear, peek)]
        fn unit(&self) -> Option<Lent<u8>>;
    };
    assert_eq!(
        docs_of("take_unit", &items),
        "Unsets `unit` and returns what was stored. What it returns is on loan."
    );
    assert_eq!(
        docs_of("clear_unit", &items),
        "Unsets `unit` on every host, and returns how many had it."
    );
    assert!(docs_of("peek_unit", &items).ends_with("What it returns is on loan."));
}

/// So `missing_docs` still reports it. `ui-tests` has the compiler's side of that.
#[test]
fn a_getter_without_docs_gets_some_only_in_rustdoc() {
    let items = quote! {
        #[doc(alias = "measure")]
        fn unit(&self) -> Option<u8>;
    };
    assert_eq!(docs_of("unit", &items), "");

    let count_in = |header: TokenStream| {
        let expansion = crate::expand(quote!(), quote!(#header { #items })).to_string();
        expansion.matches(r#"cfg_attr (doc , doc = " Returns a clone of `unit`."#).count()
    };
    assert_eq!(count_in(quote!(pub impl Ext for H)), 1);
    assert_eq!(count_in(quote!(trait Ext)), 1);
    assert_eq!(count_in(quote!(impl Ext for H)), 0);
}

#[test]
fn the_users_docs_appear_once_in_every_form() {
    for header in [quote!(pub impl Ext for H), quote!(impl Ext for H), quote!(trait Ext)] {
        let block = quote! {
            #header {
                /// The unit.
                #[associated_property(take, replace, or_init, update)]
                fn unit(&self) -> Option<u8>;
                /// Written out.
                fn set_unit(&self, unit: Option<u8>);
            }
        };
        let expansion = crate::expand(quote!(), block).to_string();
        assert_eq!(expansion.matches("The unit.").count(), 1);
        assert_eq!(expansion.matches("Written out.").count(), 1);
    }
}

#[test]
fn a_declared_setter_names_its_parameter_as_a_person_would() {
    let block = quote! {
        pub impl Ext for H {
            fn unit(&self) -> Option<u8>;
        }
    };
    let file: syn::File = syn::parse2(crate::expand(quote!(), block)).unwrap();
    let declaration = &file.items[0];
    let declaration = quote!(#declaration).to_string();
    assert!(declaration.contains("set_unit (& self , value :"), "{declaration}");
}
