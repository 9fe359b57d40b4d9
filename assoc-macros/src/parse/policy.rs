//! The names of the five policies, and the names that people try instead.

use syn::LitStr;

use crate::errors::{Errors, closest};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Policy {
    Assign,
    #[default]
    RetainNonatomic,
    CopyNonatomic,
    Retain,
    Copy,
}

const ALL: [Policy; 5] =
    [Policy::Assign, Policy::RetainNonatomic, Policy::CopyNonatomic, Policy::Retain, Policy::Copy];

const SYNONYMS: [(&str, Policy); 11] = [
    ("weak", Policy::Assign),
    ("unowned", Policy::Assign),
    ("unsafe_unretained", Policy::Assign),
    ("strong", Policy::RetainNonatomic),
    ("nonatomic", Policy::RetainNonatomic),
    ("nonatomic_strong", Policy::RetainNonatomic),
    ("nonatomic_retain", Policy::RetainNonatomic),
    ("nonatomic_copy", Policy::CopyNonatomic),
    ("atomic", Policy::Retain),
    ("retain_atomic", Policy::Retain),
    ("copy_atomic", Policy::Copy),
];

impl Policy {
    pub const CHOICES: &str =
        r#""assign", "retain_nonatomic", "copy_nonatomic", "retain" and "copy""#;

    pub fn parse(literal: &LitStr, errors: &mut Errors) -> Self {
        let word = literal.value();
        let guess = Self::guess(&word);
        match guess.map(Self::name) {
            Some(name) if name == word => {}
            Some(name) => errors.at(literal, format!("unknown policy {word:?}; use {name:?}")),
            None => errors.at(
                literal,
                format!("unknown policy {word:?}; the policies are {}", Self::CHOICES),
            ),
        }
        guess.unwrap_or_default()
    }

    pub fn guess(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        let word = word.rsplit("objc_association").next()?;
        closest(word, ALL.map(|policy| (policy.name(), policy)).into_iter().chain(SYNONYMS))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Assign => "assign",
            Self::RetainNonatomic => "retain_nonatomic",
            Self::CopyNonatomic => "copy_nonatomic",
            Self::Retain => "retain",
            Self::Copy => "copy",
        }
    }
}
