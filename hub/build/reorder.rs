//! Puts a module's functions in the order of their names, and drops the names. Like code then lies together, where
//! gzip can see it; wasm-bindgen leaves the functions in the order of their sizes.

use std::convert::Infallible;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload,
    TypeRef,
};

use crate::Result;

type Reencoded<T = ()> = std::result::Result<T, reencode::Error>;

struct Reorder {
    /// The module's own functions, counted from the first that is not imported.
    order: Vec<usize>,
    new_indexes: Vec<u32>,
}

pub fn by_name(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imports, mut names) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(section) => {
                imports =
                    section.into_imports().flatten().filter(|one| matches!(one.ty, TypeRef::Func(_))).count();
            }
            Payload::FunctionSection(section) => names = vec![""; imports + section.count() as usize],
            Payload::CustomSection(section) => {
                let KnownCustom::Name(parts) = section.as_known() else { continue };
                for part in parts {
                    let Name::Function(functions) = part? else { continue };
                    functions.into_iter().flatten().for_each(|one| names[one.index as usize] = one.name);
                }
            }
            _ => {}
        }
    }
    let mut order: Vec<_> = (0..names.len() - imports).collect();
    order.sort_by_key(|own| names[imports + own]);
    let mut new_indexes: Vec<_> = (0..names.len() as u32).collect();
    order.iter().zip(imports as u32..).for_each(|(own, new)| new_indexes[imports + own] = new);
    let mut module = Module::new();
    Reorder { order, new_indexes }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

impl Reencode for Reorder {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Reencoded<u32> {
        Ok(self.new_indexes[old as usize])
    }

    fn parse_function_section(
        &mut self,
        into: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Reencoded {
        let types = section.into_iter().collect::<wasmparser::Result<Vec<_>>>()?;
        self.order.iter().for_each(|&own| _ = into.function(types[own]));
        Ok(())
    }

    fn parse_code_section(&mut self, into: &mut CodeSection, section: CodeSectionReader<'_>) -> Reencoded {
        let bodies = section.into_iter().collect::<wasmparser::Result<Vec<_>>>()?;
        self.order.clone().into_iter().try_for_each(|own| self.parse_function_body(into, bodies[own].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Reencoded {
        Ok(())
    }
}
