use quote::quote;

#[test]
fn a_getters_docs_appear_once_and_each_other_accessor_names_the_policy() {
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
        let expansion = crate::expand(quote!(policy = "retain"), block).to_string();
        let count = |text| expansion.matches(text).count();
        assert_eq!(["The unit.", "Written out.", "The policy is `retain`."].map(count), [1, 1, 5]);
    }
}

#[test]
fn a_declared_setter_reads_like_one_that_a_person_wrote() {
    let block = quote!(
        pub impl Ext for H {
            fn unit(&self) -> Option<u8>;
        }
    );
    let file: syn::File = syn::parse2(crate::expand(quote!(), block)).unwrap();
    let declaration = &file.items[0];
    let declaration = quote!(#declaration).to_string();
    assert!(declaration.contains("set_unit (& self , value :"), "{declaration}");
    assert!(declaration.contains("The property owns its value."), "{declaration}");
    assert!(!declaration.contains("nonatomic"), "{declaration}");
}
