//! Several changes in one statement, since a round trip costs more than a small change does.

use std::fmt::Write as _;

use sqlx::error::BoxDynError;
use sqlx::postgres::PgArguments;
use sqlx::{Arguments, AssertSqlSafe, Encode, Postgres, Type};

use super::{Db, Result, pool};

type Value<'a> = Box<dyn FnOnce(&mut PgArguments) -> std::result::Result<(), BoxDynError> + Send + 'a>;

/// Changes that happen at once. None sees what another does, and no two may touch the same row.
#[must_use]
#[derive(Default)]
pub(crate) struct Write<'a> {
    /// Each numbers its own values from `$1`.
    statements: Vec<(&'static str, Vec<Value<'a>>)>,
    joined_rows: usize,
}

impl<'a> Write<'a> {
    pub(super) fn new(statement: &'static str) -> Self {
        Self { statements: vec![(statement, Vec::new())], joined_rows: 0 }
    }

    /// Nothing, if there are no rows.
    pub(super) fn of<Row>(rows: &[Row], statement: &'static str) -> Self {
        if rows.is_empty() { Self::default() } else { Self::new(statement) }
    }

    /// For a statement that joins a table to so many rows of its own.
    pub(super) fn joining(self, joined_rows: usize) -> Self {
        Self { joined_rows, ..self }
    }

    pub(super) fn bind(mut self, value: impl Encode<'a, Postgres> + Type<Postgres> + Send + 'a) -> Self {
        if let Some((_, values)) = self.statements.last_mut() {
            values.push(Box::new(|arguments| arguments.add(value)));
        }
        self
    }

    pub(crate) fn and(mut self, other: Self) -> Self {
        self.statements.extend(other.statements);
        Self { joined_rows: self.joined_rows.max(other.joined_rows), ..self }
    }

    pub(crate) async fn run(self, db: &mut Db) -> Result<()> {
        if self.statements.is_empty() {
            return Ok(());
        }
        let (mut parts, mut arguments) = (Vec::new(), PgArguments::default());
        for (statement, values) in self.statements {
            parts.push(format!("_{} AS ({})", parts.len(), renumbered(statement, arguments.len())));
            values.into_iter().try_for_each(|add| add(&mut arguments)).map_err(sqlx::Error::Encode)?;
        }
        pool::plan_for(db, self.joined_rows).await?;
        let sql = AssertSqlSafe(format!("WITH {} SELECT", parts.join(", ")));
        sqlx::query_with(sql, arguments).execute(db).await.map(drop)
    }
}

/// Makes room for the values of earlier statements.
fn renumbered(statement: &str, earlier: usize) -> String {
    let mut pieces = statement.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|character: char| character.is_ascii_digit());
        let number: usize = piece[..piece.len() - rest.len()].parse().expect("`$` only starts a parameter");
        write!(text, "${}{rest}", earlier + number).expect("writing to a string cannot fail");
    }
    text
}
