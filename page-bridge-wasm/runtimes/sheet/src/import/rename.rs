//! Gives a file's sheets and defined names names that are legal and free, and has its formulas follow.

use std::collections::{BTreeMap, BTreeSet};

use bridge_page::clock::keep_alive;
use vtable_tools::Result;
use vtable_tools::workbook::Workbook;
use vtable_tools::workbook::formula::{Kind, qualifier, tokens};

use super::listed;
use crate::adapter::Book;
use crate::address::split_sheet;
use crate::sheet_name;

/// From the old name in upper case to the new one.
#[derive(Default)]
struct Renames {
    sheets: BTreeMap<String, String>,
    names: BTreeMap<String, String>,
}

/// `host` is the workbook, if its own sheets and names stay. Returns warnings.
pub fn apart_from(file: &mut Workbook, host: Option<&Book>) -> Result<Vec<String>> {
    let (sheets, names) =
        host.map_or(Ok(Default::default()), |host| Ok((host.sheets()?, host.defined_names()?)))?;
    let (mut renames, mut said) = (Renames::default(), Vec::new());

    let mut taken: BTreeSet<_> = sheets.iter().map(|sheet| sheet.name.to_uppercase()).collect();
    let in_file: BTreeSet<_> = file.sheets.iter().map(|sheet| sheet.name.to_uppercase()).collect();
    for sheet in &mut file.sheets {
        let old = sheet.name.clone();
        let is_free = |name: &String| {
            let upper = name.to_uppercase();
            !taken.contains(&upper) && (*name == old || !in_file.contains(&upper))
        };
        sheet.name = sheet_name::candidates(&old).find(is_free).unwrap_or_default();
        taken.insert(sheet.name.to_uppercase());
        said.extend((sheet.name != old).then(|| format!("sheet {old} is {}", sheet.name)));
        // Of two sheets with one name, formulas mean the first.
        renames.sheets.entry(old.to_uppercase()).or_insert_with(|| sheet.name.clone());
    }

    let taken: BTreeSet<_> = names.iter().map(|(name, _)| name.to_uppercase()).collect();
    let in_file: BTreeSet<_> = file.all_names().map(|(name, _)| name.to_uppercase()).collect();
    for (name, _) in file.all_names_mut().filter(|(name, _)| taken.contains(&name.to_uppercase())) {
        let is_free =
            |name: &String| [&taken, &in_file].iter().all(|all| !all.contains(&name.to_uppercase()));
        let new = (2..).map(|number| format!("{name}_{number}")).find(is_free).unwrap_or_default();
        said.push(format!("{name} is {new}"));
        renames.names.insert(std::mem::replace(name, new.clone()).to_uppercase(), new);
    }

    if said.is_empty() {
        return Ok(Vec::new());
    }
    file.all_names_mut().for_each(|(_, text)| *text = renames.applied(text));
    let cells = file.sheets.iter_mut().flat_map(|sheet| &mut sheet.cells);
    for formula in cells.filter_map(|cell| cell.formula.as_mut()) {
        keep_alive();
        *formula = renames.applied(formula);
    }
    Ok(vec![format!(
        "Names that were taken or not allowed were changed, in formulas too: {}.",
        listed(&said)
    )])
}

impl Renames {
    fn applied(&self, formula: &str) -> String {
        let renamed = |kind, text: &str| match kind {
            Kind::Sheets => {
                let old = split_sheet(text).0?;
                let new = |name| self.sheets.get(&str::to_uppercase(name)).map_or(name, String::as_str);
                let new = match self.sheets.contains_key(&old.to_uppercase()) {
                    true => new(&old).to_owned(),
                    false => old.split(':').map(new).collect::<Vec<_>>().join(":"),
                };
                (new != old).then(|| qualifier(&new))
            }
            Kind::Word => self.names.get(&text.to_uppercase()).cloned(),
            _ => None,
        };
        tokens(formula)
            .into_iter()
            .map(|(kind, text)| renamed(kind, text).unwrap_or_else(|| text.into()))
            .collect()
    }
}
