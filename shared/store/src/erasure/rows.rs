//! The store's own rows that go with a tombstone, by the registry.

use super::{Counts, Kind, Tombstone};
use crate::{
    Result, Tx,
    registry::{Goes, HOLDINGS, Holding, Place, Sources},
};

/// Some of one table's rows.
pub(super) struct Rows {
    pub table: &'static str,
    counted_as: &'static str,
    condition: String,
    /// What to set, if the rows themselves are to stay.
    cleared: Option<&'static str>,
}

impl Rows {
    /// Those that go with tombstones of this kind. `names` is a list or a query.
    pub fn of(kind: Kind, names: &str) -> Vec<Self> {
        let of_table = |Holding { name: table, goes, .. }: &Holding| {
            let condition = match (kind, *goes, *table) {
                // A merge is a row for two customers.
                (Kind::Customer, _, "merges") => format!("(customer IN ({names}) OR target IN ({names}))"),
                (Kind::Customer, Goes::WithCustomer(_), _) => format!("customer IN ({names})"),
                (Kind::Conversation, Goes::WithConversation(_), _) => format!("conversation IN ({names})"),
                (Kind::Conversation | Kind::Document, Goes::WithSource(_, Sources { table, columns }), _) => {
                    format!(
                        "({columns}) IN (SELECT {columns} FROM {table} WHERE tenant = $1 AND conversation IN ({names}))"
                    )
                }
                (Kind::Document, Goes::WithDocument(_), _) => format!("document IN ({names})"),
                (Kind::Audio, _, "recordings") => format!("staging IN ({names})"),
                (Kind::LlmCall, _, "llm_calls") => format!("id IN ({names}) AND sealed IS NOT NULL"),
                _ => return None,
            };
            let cleared = (kind == Kind::LlmCall).then_some("sealed = NULL, request = NULL");
            Some(Self { table, counted_as: goes.counted_as()?, condition, cleared })
        };
        tables().filter_map(of_table).collect()
    }

    /// Those that go only with the whole tenant.
    pub fn of_tenant() -> Vec<Self> {
        let of_table = |Holding { name: table, goes, .. }: &Holding| {
            let condition = match (*goes, *table) {
                (Goes::WithTenant(_), _) => "TRUE",
                (_, "llm_calls") => "conversation IS NULL",
                (_, "reference_calls") => "is_stored = 0",
                _ => return None,
            };
            Some(Self { table, counted_as: goes.counted_as()?, condition: condition.into(), cleared: None })
        };
        tables().filter_map(of_table).collect()
    }
}

fn tables() -> impl Iterator<Item = &'static Holding> {
    HOLDINGS.iter().filter(|holding| holding.place == Place::Store)
}

impl Tx {
    pub async fn count_rows(&mut self, kind: Kind, page: &[Tombstone]) -> Result<Counts> {
        let mut counts = Counts::default();
        for Rows { table, counted_as, condition, .. } in Rows::of(kind, &Tombstone::names(page)) {
            let select = format!("SELECT COUNT(*) FROM {table} WHERE tenant = $1 AND {condition}");
            counts.add(counted_as, self.count_of(select).await?);
        }
        Ok(counts)
    }

    pub async fn remove_rows(&mut self, kind: Kind, page: &[Tombstone]) -> Result<()> {
        self.remove(Rows::of(kind, &Tombstone::names(page))).await.map(drop)
    }

    pub(super) async fn remove(&mut self, rows: Vec<Rows>) -> Result<Counts> {
        let mut counts = Counts::default();
        for Rows { table, counted_as, condition, cleared } in rows {
            let action = cleared.map_or(format!("DELETE FROM {table}"), |set| format!("UPDATE {table} SET {set}"));
            counts.add(counted_as, self.run(format!("{action} WHERE tenant = $1 AND {condition}")).await?);
        }
        Ok(counts)
    }
}
