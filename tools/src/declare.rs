//! The macros that declare tools. Doc comments become the descriptions.

use crate::request::Reader;
use crate::{Parameter, Replay, Result, Tool};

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

/// Runs at compile time, for each tool.
pub(crate) const fn check(tool: &Tool) {
    assert!(
        tool.in_page || matches!(tool.replay, Replay::NotAStep | Replay::Navigation),
        "only a tool that runs in a page can be an ordinary step of a replay"
    );
    let ([shared, own], mut secrets) = (tool.declared, tool.secrets);
    while let [secret, rest @ ..] = secrets {
        assert!(
            contains(shared, secret.argument) || contains(own, secret.argument),
            "a secret must be an argument of its tool"
        );
        secrets = rest;
    }
}

/// Recursive, because a `const fn` can use neither an iterator nor `==` on strings.
const fn contains(parameters: &[Parameter], name: &str) -> bool {
    let [first, rest @ ..] = parameters else { return false };
    is_equal(first.name.as_bytes(), name.as_bytes()) || contains(rest, name)
}

const fn is_equal(left: &[u8], right: &[u8]) -> bool {
    match (left, right) {
        ([one, left @ ..], [other, right @ ..]) => *one == *other && is_equal(left, right),
        _ => left.is_empty() && right.is_empty(),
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

/// Declares the tools of one handler. Each becomes a struct of arguments with a constant `TOOL`, a variant of the
/// handler's enum, and an entry of `TOOLS`. `replay` and `secrets` have no default, so that nobody adds a tool
/// without deciding what may be written down of it.
macro_rules! tools {
    (
        #[doc = $enum_doc:literal]
        enum $calls:ident in Call::$handler:ident, in_page: $in_page:literal;
        $(
            $(#[doc = $doc:literal])+
            $effect:ident $name:literal $args:ident $fields:tt -> $returns:literal
            replay: $replay:expr,
            secrets: $secrets:expr;
        )+
    ) => {
        #[doc = $enum_doc]
        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "there is one value for each call")]
        pub enum $calls {
            $(#[doc = concat!("`", $name, "`")] $args($args),)+
        }

        $(
            $crate::declare::arguments! { $(#[doc = $doc])+ $args $fields }

            impl $args {
                /// The tool that takes these arguments.
                pub const TOOL: &$crate::Tool = {
                    use $crate::declare::Declared;
                    &$crate::Tool {
                        name: $name,
                        description: concat!($($doc),+).trim_ascii(),
                        returns: $returns,
                        effect: $crate::Effect::$effect,
                        in_page: $in_page,
                        replay: $replay,
                        secrets: &$secrets,
                        declared: [Self::SHARED, Self::OWN],
                        read: |reader| Ok($crate::Call::$handler($calls::$args(Self::read(reader)?))),
                    }
                };
            }

            const _: () = $crate::declare::check($args::TOOL);
        )+

        pub(super) const TOOLS: &[&$crate::Tool] = &[$($args::TOOL),+];
    };
}
pub(crate) use tools;
