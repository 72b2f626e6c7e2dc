import type { ReactNode } from "react";
import { classes } from "./classes";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** The main column takes the spare width, and an extra one is left out on a phone. */
  kind?: "main" | "extra" | "number" | "extra number" | "actions";
}

interface TableProps<Row> {
  rows: Row[];
  rowKey: (row: Row) => string;
  columns: Column<Row>[];
}

/** A link of the class row-link makes its whole row clickable. */
export function Table<Row>({ rows, rowKey, columns }: TableProps<Row>) {
  return (
    <div className="card data-table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} className={kind}>
                <span className={classes(kind === "actions" && "visually-hidden")}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A row's name, over a detail. */
export function Named({ children, detail }: { children: ReactNode; detail?: ReactNode }) {
  return (
    <>
      <div className="row-name truncate">{children}</div>
      {detail && <div className="small muted truncate">{detail}</div>}
    </>
  );
}
