// Draws a widget from the order lines.

import { formatCount, formatStatus, formatWholeMoney } from "../format.ts";
import type { OrderLine } from "../orders.ts";
import { ALL_WAREHOUSES, type Options, type Widget } from "./widgets.ts";

type Props = { options: Options; lines: OrderLine[] };

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;

const formatted = ({ measure }: Options, total: number) => (measure === "value" ? formatWholeMoney : formatCount)(total);

function totals({ options: { measure }, lines }: Props, keyOf: (line: OrderLine) => string): Map<string, number> {
  const sums = new Map<string, number>();
  for (const line of lines) {
    const size = measure === "value" ? line.amount : measure === "units" ? line.qty : 1;
    sums.set(keyOf(line), (sums.get(keyOf(line)) ?? 0) + size);
  }
  return sums;
}

function Figure(props: Props) {
  return <strong>{formatted(props.options, totals(props, () => "").get("") ?? 0)}</strong>;
}

function Trend(props: Props) {
  const sums = totals(props, ({ date }) => MONTHS[Number(date.slice(5, 7)) - 1] ?? "");
  const most = Math.max(1, ...sums.values());
  const months = MONTHS.map((name) => ({ name, total: sums.get(name) ?? 0, share: (100 * (sums.get(name) ?? 0)) / most }));
  const points = months.map(({ share }, index) => `${index + 0.5},${100 - share}`).join(" ");
  return (
    <div className={`plot ${props.options.style}`}>
      {props.options.style === "line" && (
        <svg viewBox="0 0 12 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={`0.5,100 ${points} 11.5,100`} />
          <polyline points={points} />
        </svg>
      )}
      {months.map(({ name, total, share }) => (
        <div key={name} style={{ height: `${share}%` }}>
          <b>{compact(total)}</b>
          <span>{name}</span>
        </div>
      ))}
    </div>
  );
}

function Ranking(props: Props) {
  const { groupBy, top } = props.options;
  const sums = totals(props, (line) => (groupBy === "status" ? formatStatus(line.status) : groupBy === "item" ? line.item : line.warehouse));
  const most = Math.max(1, ...sums.values());
  const ranked = [...sums].sort(([, one], [, other]) => other - one).slice(0, top);
  return (
    <ol>
      {ranked.map(([name, total]) => (
        <li key={name}>
          <span>{name}</span>
          <i style={{ width: `${(100 * total) / most}%` }} />
          <b>{formatted(props.options, total)}</b>
        </li>
      ))}
    </ol>
  );
}

const BODIES = { figure: Figure, trend: Trend, ranking: Ranking };

export function Card({ widget: { id, kind, options }, lines }: { widget: Widget; lines: OrderLine[] }) {
  const Body = BODIES[kind];
  const isAll = options.warehouse === ALL_WAREHOUSES;
  return (
    <section id={id} className={`card widget ${kind}`} data-color={options.color}>
      <h2>{options.title}</h2>
      <p>
        {options.measure} · {isAll ? "all warehouses" : options.warehouse}
      </p>
      <Body options={options} lines={isAll ? lines : lines.filter(({ warehouse }) => warehouse === options.warehouse)} />
    </section>
  );
}
