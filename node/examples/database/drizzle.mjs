import { sql } from "drizzle-orm";

/** Makes a Drizzle database on node-postgres into a `database`. */
export const fromDrizzle = (db) => ({
  dialect: "postgresql",
  transaction: (work) => db.transaction(work),
  async query(tx, text, values) {
    const piece = (part, index) => (index % 2 ? sql.param(values[part - 1]) : sql.raw(part));
    return (await tx.execute(sql.join(text.split(/\$(\d+)/).map(piece)))).rows;
  },
});
