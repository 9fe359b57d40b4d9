//! The bounds that the accessors need, and that the user need not write.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{PredicateType, Type, TypeParamBound, WherePredicate};

use super::context::Context;
use super::indirect::Indirect;
use super::{attributes, policy};
use crate::model::{Extension, HostSource, ScopeParameter};
use crate::parse::Header;
use crate::paste::paste;
use crate::tokens::{generated_at, mentions};
use crate::types::{as_reference, bare, bounds_on, is_named, is_parameter, varies};

pub struct Bounds {
    /// The block's, with the bounds.
    pub header: Header,
    /// The bounds repeat types, out of reach of what their getters allow. So the block allows it.
    pub allowances: TokenStream,
    /// The items that go beside the block, such as the supertraits and aliases made up for it.
    pub beside: TokenStream,
    added: HashSet<String>,
}

impl Bounds {
    /// An impl also says that its generic values are `'static`.
    pub fn of_impl(extension: &Extension, contexts: &[Context]) -> Self {
        let mut bounds = Self::as_written(extension);
        let Header::Impl(header) = &mut bounds.header else { return bounds };
        // Only a trait may give a parameter a default.
        header.generics.type_params_mut().for_each(|param| param.default = None);
        header.generics.const_params_mut().for_each(|param| param.default = None);
        let is_blanket = is_parameter(&header.self_ty, &header.generics);
        for context @ Context { getter, value, scope, .. } in contexts {
            bounds.add_listed(context);
            if is_blanket {
                of_receiver(context).into_iter().for_each(|bound| bounds.add(quote!(Self), bound));
            }
            let ty = if value.is_alias { &value.returned } else { &value.stored };
            let parameters = parameters_in(extension, ty);
            // A getter's own where clause may say it for that property alone.
            if getter.signature.generics.where_clause.is_some() || parameters.is_empty() {
                continue;
            } else if scope.is_some() {
                parameters.iter().for_each(|name| bounds.add(name, quote!('static)));
            } else if !mentions(ty, "Self") {
                bounds.add_to_value(context, paste(bare(ty)), vec![quote!('static)]);
            }
        }
        bounds
    }

    pub fn of_trait(extension: &Extension, contexts: &[Context]) -> Self {
        let mut bounds = Self::as_written(extension);
        for (index, context @ Context { getter, value, scope, .. }) in contexts.iter().enumerate() {
            bounds.add_listed(context);
            of_receiver(context).into_iter().for_each(|bound| bounds.add_supertrait(bound));
            let mut needed = if scope.is_some() { vec![] } else { bounds.add_host(context, index) };
            // A bound on a concrete type is checked in the accessors, with better advice.
            if !varies(&value.stored, extension.header.generics()) {
                continue;
            }
            needed.extend(policy::bound(context));
            needed.extend((!value.lends).then(|| quote!(::core::clone::Clone)));
            let implicit =
                getter.options.default_or_fallback().filter(|it| it.expression.is_none());
            needed.extend(implicit.map(|_| quote!(::core::default::Default)));
            let mut subject = paste(bare(&value.stored));
            if let Some(ScopeParameter { reference, lifetime, .. }) = scope {
                // Any type may be a scoped host, unless the value mentions it.
                mentions(&subject, "Self").then(|| bounds.add_supertrait(quote!('static)));
                let parameters = parameters_in(extension, &value.stored);
                parameters.iter().for_each(|name| bounds.add(name, quote!('static)));
                needed.extend(is_named(&reference.elem, &["SyncScope"]).then(thread_safe));
                // Two bounds that differ only in an idle `for<>` can be ambiguous to the compiler.
                let mut own = getter.signature.generics.lifetimes().map(|param| &param.lifetime);
                let own =
                    own.find(|it| lifetime == *it && mentions(&subject, &it.ident.to_string()));
                subject = own.map_or(subject.clone(), |own| quote!(for<#own> #subject));
            }
            bounds.add_to_value(context, subject, needed);
        }
        bounds
    }

    fn as_written(extension: &Extension) -> Self {
        let (allowances, beside, added) = Default::default();
        Self { header: extension.header.clone(), allowances, beside, added }
    }

    /// A listed host is kept like a value.
    fn add_listed(&mut self, Context { extension, property, .. }: &Context) {
        let Some(listed) = &property.listed_host else { return };
        parameters_in(extension, listed).iter().for_each(|name| self.add(name, quote!('static)));
        if mentions(listed, "Self") {
            self.add_supertrait(quote!('static));
        }
        // A parameter that is a host is listed as itself, which its user has no trait to say.
        let bounds = bounds_on(listed, extension.header.generics());
        if property.scope.is_none() && bounds.iter().any(|it| mentions(it, "Holds")) {
            let runtime = extension.runtime(generated_at(listed));
            self.add(listed, quote!(#runtime::Listable<#listed> + ::core::clone::Clone));
        }
        if is_named(listed, &["Self"]) {
            self.add_supertrait(sized());
        }
    }

    /// Says that a trait's `Self` can hold the value, and returns what that needs of the value.
    fn add_host(&mut self, context: &Context, index: usize) -> Vec<TokenStream> {
        let Context { extension, property, value, .. } = context;
        let mut stored = value.stored.to_token_stream();
        let allowed = attributes::allowance_of_deprecated(&property.getter);
        if let (Some(allowed), Header::Trait(header)) = (allowed, &extension.header) {
            if !varies(&stored, &header.generics) {
                let alias = format_ident!("__Value{index}{}", header.ident);
                self.beside.extend(quote!(#allowed type #alias = #stored;));
                stored = alias.into_token_stream();
            }
        }
        let runtime = extension.runtime(value.span);
        let holds = quote_spanned!(value.span=> #runtime::Holds<#stored>);
        let is = |name| property.pointer_receiver().is_some_and(|it| is_named(it, &[name]));
        match (property.pointer_receiver(), Indirect::new(context)) {
            _ if extension.host().is_some() => {}
            (_, Some(Indirect { declaration, bound })) => {
                self.beside.extend(declaration);
                self.add_supertrait(bound);
            }
            (None, None) => self.add_supertrait(holds),
            _ if is("Rc") => self.add_supertrait(quote!('static)),
            _ if is("Arc") => {
                self.add_supertrait(thread_safe());
                self.add_supertrait(quote!('static));
                return vec![quote!('static), thread_safe()];
            }
            (Some(alias), _) => self.add(paste(alias), holds),
        }
        vec![quote!('static)]
    }

    fn add_to_value(&mut self, context: &Context, value: TokenStream, bounds: Vec<TokenStream>) {
        let allowed = attributes::allowance_of_deprecated(&context.getter);
        self.allowances.extend(allowed.filter(|it| self.added.insert(it.to_string())));
        bounds.into_iter().for_each(|bound| self.add(&value, bound));
    }

    fn add(&mut self, subject: impl ToTokens, bound: TokenStream) {
        if self.added.insert(quote!(#subject: #bound).to_string()) {
            let predicate = WherePredicate::Type(PredicateType {
                attrs: Vec::new(),
                lifetimes: None,
                bounded_ty: Type::Verbatim(subject.into_token_stream()),
                colon_token: Default::default(),
                bounds: [TypeParamBound::Verbatim(bound)].into_iter().collect(),
            });
            self.header.generics_mut().make_where_clause().predicates.push(predicate);
        }
    }

    /// Unlike a where clause, a supertrait need not be repeated by generic callers.
    fn add_supertrait(&mut self, bound: TokenStream) {
        let is_new = self.added.insert(bound.to_string());
        if let (Header::Trait(header), true) = (&mut self.header, is_new) {
            header.supertraits.push(TypeParamBound::Verbatim(bound));
        }
    }
}

/// What `list` and a scoped `host = self` need of a `Self` that could be any type.
fn of_receiver(Context { extension, property, scope, value, .. }: &Context) -> Vec<TokenStream> {
    let (runtime, source) = (extension.runtime(value.span), extension.host_source());
    let (listed, is_pointee) =
        (property.listed_host.as_ref(), property.pointer_receiver().is_some());
    let is_sync = scope.as_ref().is_some_and(|it| is_named(&it.reference.elem, &["SyncScope"]));
    let thread_safe = is_sync.then(thread_safe).into_iter();
    match (scope, source, listed) {
        _ if !source.is_receiver() => Vec::new(),
        (None, _, Some(host)) if !is_pointee => {
            let clone = is_named(host, &["Self"]).then(|| quote!(::core::clone::Clone));
            clone.into_iter().chain([sized(), quote!(#runtime::Listable<#host>)]).collect()
        }
        (Some(_), HostSource::Receiver, Some(host)) if is_sync && as_reference(host).is_some() => {
            vec![quote!(::core::marker::Sync)]
        }
        (Some(_), HostSource::HostOption(_), _) if is_pointee => {
            thread_safe.chain([quote!('static)]).collect()
        }
        (Some(_), HostSource::HostOption(_), Some(host)) => {
            let of_pointer = thread_safe.chain([quote!(#runtime::WeakHost)]);
            of_pointer
                .filter(|_| is_named(host, &["Self"]))
                .chain([quote!(#runtime::IsWeakHost<Pointer = #host>)])
                .collect()
        }
        (Some(_), HostSource::HostOption(_), None) => {
            vec![quote!(#runtime::IsWeakHost<Pointer: #(#thread_safe)*>)]
        }
        _ => Vec::new(),
    }
}

fn sized() -> TokenStream {
    quote!(::core::marker::Sized)
}

fn thread_safe() -> TokenStream {
    quote!(::core::marker::Send + ::core::marker::Sync)
}

/// The type parameters that a type mentions, also through `Self`.
fn parameters_in<'a>(extension: &'a Extension, ty: &Type) -> Vec<&'a Ident> {
    let ty = extension.spell_out_self(ty);
    let parameters = extension.header.generics().type_params().map(|param| &param.ident);
    parameters.filter(|name| mentions(&ty, &name.to_string())).collect()
}
