//! What a name means at one place in a statement, by SQLite's rules.

use super::typed::{Type, Typed};
use crate::sql::always_quoted;

/// A column of a table, or of a subquery's result.
#[derive(Clone, Default)]
pub struct Output {
    pub name: String,
    pub ty: Type,
    pub null_clears: bool,
    pub is_hidden: bool,
    /// USING has joined it with a column to its right, or to its left.
    pub merge: Option<Merge>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Kept,
    Dropped,
}

/// One item of a FROM clause.
#[derive(Clone, Default)]
pub struct Relation {
    pub name: String,
    pub columns: Vec<Output>,
    /// The column that tells a user which row is meant, if it is one of our tables.
    pub position: Option<&'static str>,
    /// Whether an outer join may find no row in it.
    pub is_optional: bool,
}

impl Relation {
    pub fn qualified(&self, column: &str) -> String {
        format!("{}.{}", always_quoted(&self.name), always_quoted(column))
    }

    pub fn find(&self, name: &str) -> Option<&Output> {
        // A result with no alias is named by its text, whose spaces the parser does not keep.
        let tight = |name: &str| name.replace(char::is_whitespace, "");
        let is_same_expression = |column: &&Output| {
            self.position.is_none()
                && name.contains('(')
                && tight(&column.name).eq_ignore_ascii_case(&tight(name))
        };
        self.columns
            .iter()
            .find(|column| column.name.eq_ignore_ascii_case(name))
            .or_else(|| self.columns.iter().find(is_same_expression))
    }

    pub fn reference<'a>(&self, column: &Output) -> Typed<'a> {
        let sql = self.qualified(&column.name);
        let key = matches!(column.ty, Type::Column(_)).then(|| sql.clone());
        Typed {
            key,
            null_clears: column.null_clears && !self.is_optional,
            ..Typed::new(sql, column.ty.clone())
        }
    }

    /// With no table's name, a joined column has the value of whichever side has a row.
    pub fn bare_reference<'a>(&self, column: &Output) -> Typed<'a> {
        match column.merge {
            Some(_) if self.is_optional => Typed::new(always_quoted(&column.name), column.ty.clone()),
            _ => self.reference(column),
        }
    }
}

#[derive(Default)]
pub struct Scope<'p, 'a> {
    pub parent: Option<&'p Scope<'p, 'a>>,
    pub relations: Vec<Relation>,
    /// The results that have a name, which later clauses may use.
    pub aliases: Vec<(String, Typed<'a>)>,
    pub common_tables: Vec<Relation>,
}

pub enum Resolved<'s, 'a> {
    Column(&'s Relation, &'s Output),
    Alias(&'s Typed<'a>),
}

impl<'p, 'a> Scope<'p, 'a> {
    pub fn inside(parent: &'p Self) -> Self {
        Self { parent: Some(parent), ..Self::default() }
    }

    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }

    pub fn common_table(&self, name: &str) -> Option<&Relation> {
        self.outwards()
            .flat_map(|scope| scope.common_tables.iter().rev())
            .find(|table| table.name.eq_ignore_ascii_case(name))
    }

    pub fn alias(&self, name: &str) -> Option<&Typed<'a>> {
        self.aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn resolve(&self, table: Option<&str>, name: &str) -> Option<Resolved<'_, 'a>> {
        self.outwards().find_map(|scope| {
            let mut relations = scope
                .relations
                .iter()
                .filter(|relation| table.is_none_or(|table| relation.name.eq_ignore_ascii_case(table)));
            let column =
                relations.find_map(|relation| Some(Resolved::Column(relation, relation.find(name)?)));
            column.or_else(|| scope.alias(name).filter(|_| table.is_none()).map(Resolved::Alias))
        })
    }
}
