use callmem_domain::{ConversationKey, CustomerKey, Revision};
use callmem_memory::{Entry, Shelf};
use callmem_seal::{DataKey, HashKey};

use super::{IS_SHOWN, Locked, hashed};
use crate::{Result, Tx, scoped, sealed};

const PAGE: usize = 1024;
const COLUMNS: &str = "said_at, conversation, revision, number, sealed";
const POSITION: &str = "said_at, conversation, revision, number";
const NEWEST_FIRST: &str = "said_at DESC, conversation DESC, revision DESC, number DESC";
const ON_SHELF: &str = "tenant = $1 AND customer = $2 AND shelf = $3";

type Row = (i64, String, i64, i64, Vec<u8>);

/// One customer's entries of one kind.
#[derive(Clone, Copy, Debug)]
pub struct Filing {
    customer: CustomerKey,
    shelf: i64,
}

impl Filing {
    pub fn new(hashes: &HashKey, customer: CustomerKey, shelf: Shelf) -> Self {
        Self { customer, shelf: hashed(hashes, shelf) }
    }
}

impl Tx {
    /// Replaces a revision's entries.
    pub async fn put_entries(
        &mut self,
        key: &DataKey,
        hashes: &HashKey,
        revision: Revision,
        entries: &[Entry],
    ) -> Result<()> {
        let customer = self.input(revision).await?.customer;
        let delete = sqlx::query("DELETE FROM entries WHERE tenant = $1 AND conversation = $2 AND revision = $3");
        scoped!(delete, self, revision revision).execute(&mut *self.sql).await?;
        for (number, entry) in (0..).zip(entries) {
            let insert = sqlx::query(
                "INSERT INTO entries (tenant, conversation, revision, number, customer, shelf, gist, said_at, sealed)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            );
            scoped!(insert, self, revision revision)
                .bind(number)
                .bind(customer.to_string())
                .bind(hashed(hashes, entry.shelf()))
                .bind(hashed(hashes, entry.gist()))
                .bind(entry.time().as_microsecond())
                .bind(sealed::seal(key, &place(revision.number.into(), number), entry)?)
                .execute(&mut *self.sql)
                .await?;
        }
        Ok(())
    }

    /// The entries of whichever of a conversation's revisions are still stored.
    pub async fn entries_of(&mut self, key: &DataKey, conversation: ConversationKey) -> Result<Vec<Entry>> {
        let query = sqlx::query_as(
            "SELECT said_at, conversation, revision, number, sealed FROM entries
             WHERE tenant = $1 AND conversation = $2 ORDER BY revision, number",
        );
        let rows = scoped!(query, self, conversation conversation).fetch_all(&mut *self.sql).await?;
        locked(rows)?.iter().map(|entry| entry.open(key)).collect()
    }

    /// Up to `limit` of the entries that readers see, newest first.
    pub async fn newest_entries(&mut self, filing: Filing, limit: usize) -> Result<Vec<Locked<Entry>>> {
        let mut rows: Vec<Row> = Vec::new();
        while let wanted @ 1.. = PAGE.min(limit - rows.len()) {
            let select = format!(
                "SELECT {COLUMNS} FROM entries it WHERE {ON_SHELF} AND ({POSITION}) < ($4, $5, $6, $7) AND {IS_SHOWN}
                 ORDER BY {NEWEST_FIRST} LIMIT $8"
            );
            let (said_at, conversation, revision, number) =
                rows.last().map_or((i64::MAX, "", 0, 0), |last| (last.0, &last.1, last.2, last.3));
            let query = self.of_customer(select, filing.customer).bind(filing.shelf).bind(said_at);
            let query = query.bind(conversation.to_owned()).bind(revision).bind(number).bind(wanted as i64);
            let page: Vec<Row> = query.fetch_all(&mut *self.sql).await?;
            let is_last = page.len() < wanted;
            rows.extend(page);
            if is_last {
                break;
            }
        }
        locked(rows)
    }

    /// The first and the last entry of each gist, however many repeats lie between. If there are more than `limit`
    /// gists it gives none, since to leave some out could bring back a value that one of them had ended.
    pub async fn distinct_entries(&mut self, filing: Filing, limit: usize) -> Result<Vec<Locked<Entry>>> {
        let end = |order: &str| {
            format!(
                "SELECT {COLUMNS} FROM gists CROSS JOIN entries
                 WHERE tenant = $1 AND (SELECT COUNT(found) FROM gists) <= $4 AND (conversation, revision, number) = (
                     SELECT conversation, revision, number FROM entries it
                     WHERE {ON_SHELF} AND gist = gists.found AND {IS_SHOWN} ORDER BY {order} LIMIT 1)"
            )
        };
        // Steps from gist to gist through the index, where DISTINCT would read every row.
        let select = format!(
            "WITH RECURSIVE gists (step, found) AS (
                 SELECT 0, (SELECT MIN(gist) FROM entries WHERE {ON_SHELF})
                 UNION ALL
                 SELECT step + 1, (SELECT MIN(gist) FROM entries WHERE {ON_SHELF} AND gist > gists.found)
                 FROM gists WHERE found IS NOT NULL AND step < $4)
             {} UNION {}",
            end(POSITION),
            end(NEWEST_FIRST)
        );
        let query = self.of_customer(select, filing.customer).bind(filing.shelf).bind(limit as i64);
        locked(query.fetch_all(&mut *self.sql).await?)
    }
}

fn locked(rows: Vec<Row>) -> Result<Vec<Locked<Entry>>> {
    let lock =
        |(_, conversation, revision, number, sealed): Row| Locked::new(&conversation, place(revision, number), sealed);
    rows.into_iter().map(lock).collect()
}

fn place(revision: i64, number: i64) -> String {
    format!("entries/{revision}/{number}")
}
