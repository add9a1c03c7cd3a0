//! One field of some records, in an array.

use std::any::Any;

use bridge_engine::grid::{Stored, Values};
use bridge_engine::sql::Column;
use bridge_engine::value::Types;
use bridge_page::js::Js;
use vtable_tools::Result;

use crate::encoding::{encode, types_of};
use crate::{loops, stored};

/// The page must have no hold of the array.
pub struct JsValues(pub Js);

impl JsValues {
    pub(crate) fn array_of(values: &dyn Values) -> Js {
        (values as &dyn Any).downcast_ref().map(|Self(array)| array.clone()).unwrap_or_default()
    }
}

impl Values for JsValues {
    fn get(&self, index: usize) -> Stored {
        stored(self.0.item(index))
    }

    fn column(&self) -> Result<Column> {
        encode(&self.0)
    }

    fn types(&self) -> Result<Types> {
        types_of(&self.0)
    }

    fn likely(&self, needle: &str) -> Result<(Column, Vec<usize>)> {
        let (values, indexes) = loops::likely_values(&self.0, needle)?;
        Ok((encode(&values)?, indexes))
    }
}
