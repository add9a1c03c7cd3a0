// The warehouses, in a plain HTML table.

import { useState } from "react";
import { formatMoney } from "../format.ts";
import { warehouses } from "./data.ts";

export function Warehouses() {
  const [booked, setBooked] = useState<string[]>([]);
  return (
    <table>
      <thead>
        <tr>
          <th>Warehouse</th>
          <th className="figure">Freight</th>
          <th>Counted</th>
          <th>Next count</th>
        </tr>
      </thead>
      <tbody>
        {warehouses.map(({ name, freight, counted }) => (
          <tr key={name}>
            <td>{name}</td>
            <td className="figure">{formatMoney(freight)}</td>
            <td>{counted}</td>
            <td>{booked.includes(name) ? "Booked" : <button onClick={() => setBooked([...booked, name])}>Book</button>}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
