//! New inbox mail, kept until each workflow that wants to be woken has been told of it.

use rusqlite::params;

use super::{Copies, Outcome};

impl Copies<'_> {
    /// Only if anyone waits for it.
    pub(super) fn note_arrival(&self, id: &str) -> Outcome<()> {
        self.execute("INSERT INTO arrivals (id) SELECT ? WHERE EXISTS (SELECT 1 FROM woken)", [id]).map(drop)
    }

    /// From now on, arrivals are kept for these workflows. One that is new here gets no earlier ones.
    pub fn enrol(&self, workflows: &[String]) -> Outcome<()> {
        for workflow in workflows {
            let enrol = "INSERT OR IGNORE INTO woken SELECT ?, ifnull(max(number), 0) FROM arrivals";
            self.execute(enrol, [workflow])?;
        }
        Ok(())
    }

    /// The oldest that this workflow has not been told of, each with its number.
    pub fn arrivals_for(&self, workflow: &str, limit: u32) -> Outcome<Vec<(i64, String)>> {
        let query = "SELECT number, id FROM arrivals
                     WHERE number > (SELECT number FROM woken WHERE workflow = ?) ORDER BY number LIMIT ?";
        self.rows(query, params![workflow, limit], |row| row.try_into())
    }

    pub fn note_woken(&self, workflow: &str, number: i64) -> Outcome<()> {
        self.execute("UPDATE woken SET number = max(number, ?) WHERE workflow = ?", params![number, workflow])?;
        self.execute("DELETE FROM arrivals WHERE number <= (SELECT min(number) FROM woken)", []).map(drop)
    }
}
