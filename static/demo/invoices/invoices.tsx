// Invoices that live on a server, which pages, sorts and filters them, and has the last word on each edit.

import { ListTable } from "@visactor/react-vtable";
import { Button, Input, message, Pagination, Result, Select, Spin } from "antd";
import { useCallback, useEffect, useMemo, useReducer, useRef, type ComponentProps } from "react";
import { formatCount } from "../format.ts";
import { listInvoices, PAGE_SIZE, saveInvoice, Unreachable, type Invoice, type Query } from "./api.ts";
import { OPTION, STATUSES } from "./columns.ts";
import { reduce, START, withinLimits } from "./store.ts";

type Grid = Required<ComponentProps<typeof ListTable>>;

const STATUS_OPTIONS = Object.entries(STATUSES).map(([value, { label }]) => ({ value, label }));

/** `api` is the address that the server's paths start with. */
export function Invoices({ api }: { api: string }) {
  const [{ query, rows, total, isLoading, failure }, dispatch] = useReducer(reduce, START);
  const [toast, toasts] = message.useMessage();
  const grid = useRef<Parameters<Grid["onReady"]>[0]>(null);
  // VTable writes into the records that it is given.
  const records = useMemo(() => rows.map((row) => ({ ...row })), [rows]);
  const ask = useCallback((query: Partial<Query>) => dispatch({ type: "asked", query }), []);

  useEffect(() => {
    const loading = new AbortController();
    listInvoices(api, query, loading.signal).then(
      ({ data, total }) => loading.signal.aborted || dispatch({ type: "loaded", rows: data, total }),
      (failure) => loading.signal.aborted || dispatch({ type: "failed", failure }),
    );
    return () => loading.abort();
  }, [api, query]);

  // The wrapper takes new listeners only along with new records or options, so these two must not read the state.
  const onSortClick = useCallback<Grid["onSortClick"]>(
    ({ field, order }) => ask(order === "normal" ? { sort: undefined, order: undefined } : { sort: String(field), order }),
    [ask],
  );
  const onChangeCellValue = useCallback<Grid["onChangeCellValue"]>(
    async ({ col, row, currentValue, changedValue }) => {
      if (!grid.current) return;
      const { id }: Invoice = grid.current.getRecordByCell(col, row);
      const field = String(grid.current.getBodyField(col, row));
      const patch = { [field]: changedValue };
      dispatch({ type: "edited", id, patch });
      try {
        dispatch({ type: "stored", id, patch: await saveInvoice(api, id, withinLimits(patch)) });
      } catch (error) {
        dispatch({ type: "stored", id, patch: { [field]: currentValue } });
        toast.error((error as Error).message);
      }
    },
    [api, toast],
  );

  return (
    <section className="card invoices" aria-label="Invoices">
      {toasts}
      <div className="filters">
        <Input.Search aria-label="Search" placeholder="Invoice, customer or note" allowClear onSearch={(search) => ask({ search })} />
        <Select aria-label="Status" placeholder="Any status" allowClear options={STATUS_OPTIONS} onChange={(status?: string) => ask({ status })} />
        {isLoading && <Spin size="small" />}
        <p>Double-click a status, amount, quantity or note to edit it.</p>
      </div>
      <div className="rows">
        <ListTable ref={grid} option={OPTION} records={records} onSortClick={onSortClick} onChangeCellValue={onChangeCellValue} />
        {failure && <Failure failure={failure} onRetry={() => ask(query)} />}
      </div>
      <Pagination
        align="end"
        current={query.page}
        pageSize={PAGE_SIZE}
        total={total}
        showSizeChanger={false}
        showTotal={(total, [first, last]) => `${formatCount(first)}-${formatCount(last)} of ${formatCount(total)} invoices`}
        onChange={(page) => ask({ page })}
      />
    </section>
  );
}

function Failure({ failure, onRetry }: { failure: Error; onRetry(): void }) {
  const advice = (
    <>
      This page needs its API, and the hub serves only files. In a checkout of VTable Bridge, run <code>node examples/invoice-server.js</code>, or <code>make demo</code>.
    </>
  );
  return <Result status="warning" title={failure.message} subTitle={failure instanceof Unreachable && advice} extra={<Button onClick={onRetry}>Try again</Button>} />;
}
