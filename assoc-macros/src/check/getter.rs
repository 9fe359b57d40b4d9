//! Runs the checks of a getter's signature, in the order in which their errors help most.

use syn::{GenericParam, ReturnType, Signature};

use super::guard;
use super::scope::Scope;
use super::signature::check_getter;
use super::storable::check_storable;
use super::value::Value;
use crate::errors::Errors;
use crate::parse::{BlockOptions, GetterOptions, Header, Policy};

pub struct ValueReader<'a> {
    pub options: &'a GetterOptions,
    pub policy: Policy,
    pub scope: Option<&'a Scope>,
    pub block: &'a BlockOptions,
}

impl ValueReader<'_> {
    /// One mistake in a signature tends to look like several, so only the first is reported.
    pub fn read(
        self,
        getter: &mut Signature,
        mut header: Header,
        mut may_mean_required: bool,
        errors: &mut Errors,
    ) -> Option<Value> {
        let Self { options, policy, scope, block: BlockOptions { runtime, .. } } = self;
        // The getter's lifetimes are as far out of a constant's reach as the block's parameters.
        let lifetimes = getter.generics.lifetimes().cloned().map(GenericParam::Lifetime);
        header.generics_mut().params.extend(lifetimes);

        let (mut mistakes, mut value) = (Errors::default(), None);
        check_getter(getter, scope.is_some(), &mut mistakes);
        if let ReturnType::Type(_, returned) = &mut getter.output {
            // The copy of the error in the type merges only with an equal one.
            may_mean_required &= !check_storable(returned, scope, &header, &mut mistakes);
            guard::against_unsized(returned, &header, runtime);
            if let Some(scope) = scope {
                guard::against_unsized_loan(returned, scope, &header, runtime);
            }
            let default = options.default.as_ref();
            let read =
                Value::new(returned, default.is_some(), scope, &header, runtime, &mut mistakes);
            if let Some(fallback) = default.filter(|default| !default.is_stored && read.lends) {
                let message = "a `fallback` is not stored, so there is nothing to lend; \
                               return the value itself or an `Option`, or use `default`";
                mistakes.at(&fallback.token, message);
            }
            policy.check(&read, &header, &mut mistakes);
            value = Some(read);
        }
        let required = "\nif this is no property but a required method, declare it in a supertrait";
        errors.push_first_of(mistakes, if may_mean_required { required } else { "" });
        value
    }
}
