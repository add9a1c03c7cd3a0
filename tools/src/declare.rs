//! The macros that declare tools. Doc comments become the descriptions.

use crate::request::Reader;
use crate::{Parameter, Result};

/// A struct of typed arguments.
pub(crate) trait Declared: Sized {
    const SHARED: &[Parameter] = &[];
    const OWN: &[Parameter];

    fn read(reader: &Reader<'_>) -> Result<Self>;
}

/// A field's name without the `r#` that a keyword needs.
pub(crate) const fn unraw(field: &'static str) -> &'static str {
    match field.as_bytes() {
        [b'r', b'#', ..] => field.split_at(2).1,
        _ => field,
    }
}

/// Declares a struct of arguments. A first field of the form `..name: Group` stands for the fields of another.
macro_rules! arguments {
    (
        $(#[doc = $doc:literal])+
        $args:ident {
            $(..$shared:ident: $group:ty,)?
            $($(#[doc = $field_doc:literal])+ $field:ident: $type:ty,)*
        }
    ) => {
        $(#[doc = $doc])+
        #[derive(Debug)]
        pub struct $args {
            $(#[doc = "The arguments that other tools have too."] pub $shared: $group,)?
            $($(#[doc = $field_doc])+ pub $field: $type,)*
        }

        impl $crate::declare::Declared for $args {
            $(const SHARED: &[$crate::Parameter] = <$group as $crate::declare::Declared>::OWN;)?
            const OWN: &[$crate::Parameter] = &[$(
                $crate::Parameter::of::<$type>($crate::declare::unraw(stringify!($field)), concat!($($field_doc),+)),
            )*];

            fn read(_reader: &$crate::request::Reader<'_>) -> $crate::Result<Self> {
                Ok(Self {
                    $($shared: <$group as $crate::declare::Declared>::read(_reader)?,)?
                    $($field: _reader.get($crate::declare::unraw(stringify!($field)))?,)*
                })
            }
        }
    };
}
pub(crate) use arguments;

/// Declares the tools of one handler. Each becomes a struct of arguments, a variant of the handler's enum, and an
/// entry of `TOOLS`.
macro_rules! tools {
    (
        #[doc = $enum_doc:literal]
        enum $calls:ident in Call::$handler:ident, in_page: $in_page:literal;
        $($(#[doc = $doc:literal])+ $effect:ident $name:literal $args:ident $fields:tt -> $returns:literal)+
    ) => {
        #[doc = $enum_doc]
        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "there is one value for each call")]
        pub enum $calls {
            $(#[doc = concat!("`", $name, "`")] $args($args),)+
        }

        $($crate::declare::arguments! { $(#[doc = $doc])+ $args $fields })+

        pub(super) const TOOLS: &[$crate::Tool] = {
            use $crate::declare::Declared;
            &[$($crate::Tool {
                name: $name,
                description: concat!($($doc),+).trim_ascii(),
                // The bridge has no use for it, and every page would download it.
                returns: if cfg!(target_arch = "wasm32") { "" } else { $returns },
                effect: $crate::Effect::$effect,
                in_page: $in_page,
                declared: [$args::SHARED, $args::OWN],
                read: |reader| Ok($crate::Call::$handler($calls::$args($args::read(reader)?))),
            },)+]
        };
    };
}
pub(crate) use tools;
