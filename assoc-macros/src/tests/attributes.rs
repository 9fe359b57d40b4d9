//! Attributes that the macro passes on.

use quote::quote;

#[test]
fn another_crates_attribute_is_passed_on() {
    let block = quote! {
        pub impl Ext for H {
            #[thing(update)]
            fn unit(&self) -> Option<u8>;
        }
    };
    let expansion = crate::expand(quote!(), block).to_string();
    assert_eq!(expansion.matches("thing (update)").count(), 1);
    assert!(!expansion.contains("update_unit"));
}

#[test]
fn a_cfg_that_holds_stays_on_each_accessor_for_rustdoc() {
    let block = quote! {
        trait Ext {
            #[cfg(feature = "x")]
            #[associated_property(take)]
            fn unit(&self) -> Option<u8>;
            fn other(&self) -> Option<u8>;
        }
    };
    let both_ways: syn::File = syn::parse2(crate::expand(quote!(), block)).unwrap();
    let syn::Item::Trait(mut if_true) = both_ways.items[0].clone() else { panic!("no trait") };
    if_true.attrs.clear();
    let expansion = crate::expand(quote!(), quote!(#if_true)).to_string();
    assert_eq!(expansion.matches(r#"[cfg (feature = "x")]"#).count(), 3);
}
