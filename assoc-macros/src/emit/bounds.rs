//! The bounds that the accessors need, and that the user need not write.
//!
//! For example, `trait Ext<T> { fn item(&self) -> Option<T>; }` becomes
//! `trait Ext<T>: Holds<T> where T: 'static, T: Clone`.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Lifetime, PredicateType, Type, TypeParamBound, WherePredicate};

use super::context::Context;
use super::indirect::Indirect;
use super::{attributes, policy};
use crate::model::{Extension, HostSource, ScopeParameter};
use crate::parse::{Header, Method};
use crate::paste::paste;
use crate::tokens::{generated_at, mentions};
use crate::types::{as_reference, bare, bounds_on, is_named, is_parameter, varies};

pub struct Bounds {
    /// The block's header, with the bounds added.
    pub header: Header,
    /// Attributes for the block. A bound repeats a getter's type, which may be a deprecated one that
    /// only the getter allows.
    pub allowances: TokenStream,
    /// The items that go beside the block, such as the supertraits and aliases made up for it.
    pub beside: TokenStream,
    /// The text of all that was added, so that nothing is added twice.
    added: HashSet<String>,
}

impl Bounds {
    /// An impl gets few bounds, as its author chose the host and says what that can hold.
    pub fn of_impl(extension: &Extension, contexts: &[Context]) -> Self {
        let mut bounds = Self::as_written(extension);
        let Header::Impl(header) = &mut bounds.header else { return bounds };
        // In `pub impl<T = u8>`, the default is for the trait. An impl may have none.
        for parameter in header.generics.type_params_mut() {
            parameter.default = None;
        }
        for parameter in header.generics.const_params_mut() {
            parameter.default = None;
        }

        let is_blanket = is_parameter(&header.self_ty, &header.generics);
        for context in contexts {
            bounds.add_for_listed_host(context);
            if is_blanket {
                for bound in bounds_on_unknown_self(context) {
                    bounds.add_predicate(quote!(Self), bound);
                }
            }
            bounds.add_static_for_value(context);
        }
        bounds
    }

    /// A trait gets all that its provided methods need.
    pub fn of_trait(extension: &Extension, contexts: &[Context]) -> Self {
        let mut bounds = Self::as_written(extension);
        for (index, context) in contexts.iter().enumerate() {
            bounds.add_for_listed_host(context);
            for bound in bounds_on_unknown_self(context) {
                bounds.add_supertrait(bound);
            }
            if context.scope.is_none() {
                bounds.add_for_host(context, index);
            }
            // A bound on a concrete type is checked in the accessors, with better advice.
            if varies(&context.value.stored, extension.header.generics()) {
                match &context.scope {
                    Some(scope) => bounds.add_for_scoped_value(context, scope),
                    None => bounds.add_for_unscoped_value(context),
                }
            }
        }
        bounds
    }

    fn as_written(extension: &Extension) -> Self {
        Self {
            header: extension.header.clone(),
            allowances: TokenStream::new(),
            beside: TokenStream::new(),
            added: HashSet::new(),
        }
    }

    /// Says in an impl that a generic value is `'static`.
    fn add_static_for_value(&mut self, context: &Context) {
        let Context { extension, getter, value, scope, .. } = context;
        // A getter's own where clause may say it for that property alone.
        if getter.signature.generics.where_clause.is_some() {
            return;
        }
        let ty = if value.is_alias { &value.returned } else { &value.stored };
        if scope.is_some() {
            // The value as a whole may borrow for the scope's lifetime.
            self.add_static_for_parameters_in(extension, ty);
        } else if !parameters_in(extension, ty).is_empty() && !mentions(ty, "Self") {
            self.add_on_value(context, paste(bare(ty)), vec![quote!('static)]);
        }
    }

    fn add_static_for_parameters_in(&mut self, extension: &Extension, ty: &Type) {
        for parameter in parameters_in(extension, ty) {
            self.add_predicate(parameter, quote!('static));
        }
    }

    /// A listed host is kept like a value.
    fn add_for_listed_host(&mut self, context: &Context) {
        let Context { extension, property, .. } = context;
        let Some(host) = &property.listed_host else { return };
        self.add_static_for_parameters_in(extension, host);
        if mentions(host, "Self") {
            self.add_supertrait(quote!('static));
        }
        // An `H: Holds<V>` must also be `Listable`, which is not public, so the user cannot say it.
        let written_bounds = bounds_on(host, extension.header.generics());
        if property.scope.is_none() && written_bounds.iter().any(|bound| mentions(bound, "Holds")) {
            let runtime = extension.runtime(generated_at(host));
            self.add_predicate(host, quote!(#runtime::Listable<#host> + ::core::clone::Clone));
        }
        if is_named(host, &["Self"]) {
            self.add_supertrait(sized());
        }
    }

    /// Says that the receiver of a trait's unscoped getter can hold the value.
    fn add_for_host(&mut self, context: &Context, index: usize) {
        if context.extension.host().is_some() {
            // The compiler checks the expression's own type.
            return;
        }
        if let Some(indirect) = Indirect::new(context) {
            self.beside.extend(indirect.declaration);
            self.add_supertrait(indirect.bound);
            return;
        }
        match context.property.pointer_receiver() {
            None => {
                let holds = self.holds(context, index);
                self.add_supertrait(holds);
            }
            Some(pointer) if is_named(pointer, &["Rc"]) => self.add_supertrait(quote!('static)),
            Some(pointer) if is_named(pointer, &["Arc"]) => {
                self.add_supertrait(thread_safe());
                self.add_supertrait(quote!('static));
            }
            Some(alias) => {
                let holds = self.holds(context, index);
                self.add_predicate(paste(alias), holds);
            }
        }
    }

    /// The bound `Holds<V>`.
    fn holds(&mut self, context: &Context, index: usize) -> TokenStream {
        let Context { extension, getter, value, .. } = context;
        let mut stored = value.stored.to_token_stream();
        // A deprecated type goes through an alias, so that the whole trait need not allow it.
        let allowance = attributes::allowance_of_deprecated(getter);
        if let (Some(allowance), Header::Trait(header)) = (allowance, &extension.header) {
            if !varies(&stored, &header.generics) {
                let alias = format_ident!("__Value{index}{}", header.ident);
                self.beside.extend(quote!(#allowance type #alias = #stored;));
                stored = alias.into_token_stream();
            }
        }
        let runtime = extension.runtime(value.span);
        quote_spanned!(value.span=> #runtime::Holds<#stored>)
    }

    fn add_for_unscoped_value(&mut self, context: &Context) {
        let mut bounds = vec![quote!('static)];
        let receiver = context.property.pointer_receiver();
        let is_on_arc = receiver.is_some_and(|pointer| is_named(pointer, &["Arc"]));
        if is_on_arc && context.extension.host().is_none() {
            bounds.push(thread_safe());
        }
        bounds.extend(bounds_for_options(context));
        self.add_on_value(context, paste(bare(&context.value.stored)), bounds);
    }

    fn add_for_scoped_value(&mut self, context: &Context, scope: &ScopeParameter) {
        let stored = &context.value.stored;
        // Any type may be a scoped host, unless the value mentions it.
        if mentions(stored, "Self") {
            self.add_supertrait(quote!('static));
        }
        self.add_static_for_parameters_in(context.extension, stored);

        let mut bounds = bounds_for_options(context);
        if is_sync(scope) {
            bounds.push(thread_safe());
        }
        // The trait's where clause cannot name a lifetime of the getter. But a `for<'a>` goes only
        // where it is needed, as two bounds that differ in an idle one can be ambiguous.
        let lifetime = &scope.lifetime;
        let mut subject = paste(bare(stored));
        if declares(context.getter, lifetime) && mentions(stored, &lifetime.ident.to_string()) {
            subject = quote!(for<#lifetime> #subject);
        }
        self.add_on_value(context, subject, bounds);
    }

    fn add_on_value(&mut self, context: &Context, value: TokenStream, bounds: Vec<TokenStream>) {
        if let Some(allowance) = attributes::allowance_of_deprecated(context.getter) {
            if self.is_new(&allowance) {
                self.allowances.extend(allowance);
            }
        }
        for bound in bounds {
            self.add_predicate(&value, bound);
        }
    }

    /// Adds `subject: bound` to the where clause.
    fn add_predicate(&mut self, subject: impl ToTokens, bound: TokenStream) {
        if !self.is_new(&quote!(#subject: #bound)) {
            return;
        }
        let predicate = WherePredicate::Type(PredicateType {
            attrs: Vec::new(),
            lifetimes: None,
            bounded_ty: Type::Verbatim(subject.into_token_stream()),
            colon_token: Default::default(),
            bounds: [TypeParamBound::Verbatim(bound)].into_iter().collect(),
        });
        self.header.generics_mut().make_where_clause().predicates.push(predicate);
    }

    /// Unlike a where clause, a supertrait need not be repeated by generic callers. An impl gets none.
    fn add_supertrait(&mut self, bound: TokenStream) {
        if !self.is_new(&bound) {
            return;
        }
        if let Header::Trait(header) = &mut self.header {
            header.supertraits.push(TypeParamBound::Verbatim(bound));
        }
    }

    /// True the first time that it is asked about these tokens.
    fn is_new(&mut self, tokens: &TokenStream) -> bool {
        self.added.insert(tokens.to_string())
    }
}

/// What the policy, an owned getter and a bare `default` need of a generic value.
fn bounds_for_options(context: &Context) -> Vec<TokenStream> {
    let mut bounds = Vec::from_iter(policy::bound(context));
    if !context.value.lends {
        bounds.push(quote!(::core::clone::Clone));
    }
    let default = context.property.options().default_or_fallback();
    if default.is_some_and(|option| option.expression.is_none()) {
        bounds.push(quote!(::core::default::Default));
    }
    bounds
}

/// What `list` and a scoped `host = self` need of a `Self` that could be any type.
fn bounds_on_unknown_self(context: &Context) -> Vec<TokenStream> {
    let source = context.extension.host_source();
    if !source.is_receiver() {
        return Vec::new();
    }
    let Some(scope) = &context.scope else { return bounds_on_unscoped_self(context) };
    match source {
        HostSource::Receiver => {
            // A `SyncScope` keeps the `&Self` that it lists, and may go to another thread with it.
            let listed_host = context.property.listed_host.as_ref();
            if is_sync(scope) && listed_host.and_then(as_reference).is_some() {
                vec![quote!(::core::marker::Sync)]
            } else {
                Vec::new()
            }
        }
        HostSource::HostOption(_) => bounds_on_weakly_held_self(context, scope),
        HostSource::IdOption(_) => Vec::new(),
    }
}

fn bounds_on_unscoped_self(context: &Context) -> Vec<TokenStream> {
    let mut bounds = Vec::new();
    let Some(host) = &context.property.listed_host else { return bounds };
    // Any `Arc<Self>` or `Rc<Self>` can be listed.
    if context.property.pointer_receiver().is_some() {
        return bounds;
    }
    if is_named(host, &["Self"]) {
        bounds.push(quote!(::core::clone::Clone));
    }
    let runtime = context.extension.runtime(context.value.span);
    bounds.push(sized());
    bounds.push(quote!(#runtime::Listable<#host>));
    bounds
}

/// With `host = self`, a scope keeps a weak pointer to the host.
fn bounds_on_weakly_held_self(context: &Context, scope: &ScopeParameter) -> Vec<TokenStream> {
    let runtime = context.extension.runtime(context.value.span);
    let thread_safety = is_sync(scope).then(thread_safe);
    let mut bounds = Vec::new();
    if context.property.pointer_receiver().is_some() {
        // `Self` is what the pointer points to.
        bounds.extend(thread_safety);
        bounds.push(quote!('static));
    } else if let Some(host) = &context.property.listed_host {
        if is_named(host, &["Self"]) {
            bounds.extend(thread_safety);
            bounds.push(quote!(#runtime::WeakHost));
        }
        bounds.push(quote!(#runtime::IsWeakHost<Pointer = #host>));
    } else {
        bounds.push(quote!(#runtime::IsWeakHost<Pointer: #thread_safety>));
    }
    bounds
}

fn is_sync(scope: &ScopeParameter) -> bool {
    is_named(&scope.reference.elem, &["SyncScope"])
}

fn declares(method: &Method, lifetime: &Lifetime) -> bool {
    method.signature.generics.lifetimes().any(|parameter| parameter.lifetime == *lifetime)
}

fn sized() -> TokenStream {
    quote!(::core::marker::Sized)
}

fn thread_safe() -> TokenStream {
    quote!(::core::marker::Send + ::core::marker::Sync)
}

/// The block's type parameters that a type mentions, also through `Self`.
fn parameters_in<'a>(extension: &'a Extension, ty: &Type) -> Vec<&'a Ident> {
    let ty = extension.spell_out_self(ty);
    let parameters = extension.header.generics().type_params().map(|parameter| &parameter.ident);
    parameters.filter(|name| mentions(&ty, &name.to_string())).collect()
}
