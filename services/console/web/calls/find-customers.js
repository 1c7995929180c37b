// Finding a customer by whatever one knows of them.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { button } from "../ui/button.js";
import { field, input } from "../ui/form.js";
import { explain } from "../ui/states.js";

export const SOUGHT_BY = "Name, phone, email or customer id";

/** @returns {Promise<{customer: string, why: string}[]>} */
export async function findCustomers(sought, signal) {
  const kind = sought.includes("@") ? "email" : /^[\d\s()+.-]{7,}$/.test(sought) ? "phone" : "name";
  const [{ conversations }, { customers }] = await Promise.all([
    api.get("/v1/conversations", { query: { customer: sought, limit: 1 }, signal }).catch(none("conversations")),
    api.post("/v1/customers/find", { [kind]: sought }, { signal }).catch(none("customers")),
  ]);
  const why = (evidence) => [...new Set(evidence.map(({ key, value }) => `${label(key)}: ${value}`))].join(" · ");
  const found = customers.map(({ customer, evidence }) => ({ customer, why: why(evidence) }));
  const isId = conversations.length > 0 && !found.some(({ customer }) => customer === sought);
  return isId ? [{ customer: sought, why: "Has this id" }, ...found] : found;
}

/** What is no id, or no name, finds nobody by it. */
function none(list) {
  return (error) => ([400, 404, 422].includes(error.status) ? { [list]: [] } : Promise.reject(error));
}

/** A field `customer` for an id, which offers the customers that fit what has been typed. */
export function customerPicker(name, { except } = {}) {
  const box = input("customer", { required: true, placeholder: SOUGHT_BY });
  const offers = h("div.offers", { "aria-live": "polite" });
  let timer;

  function choose(customer) {
    box.value = customer;
    box.focus();
    fill(offers);
  }
  async function offer(sought) {
    const offered = ({ customer, why }) =>
      button([h("strong.clip", customer), h("span.clip", why)], { kind: "quiet", onclick: () => choose(customer) });
    const content = await findCustomers(sought).then(
      (found) =>
        found
          .filter(({ customer }) => customer !== except)
          .slice(0, 6)
          .map(offered),
      (error) => h("p.hint", explain(error)),
    );
    if (box.value.trim() === sought) fill(offers, content);
  }
  box.addEventListener("input", () => {
    clearTimeout(timer);
    if (box.value.trim()) timer = setTimeout(offer, 250, box.value.trim());
    else fill(offers);
  });
  return h("div.stack.tight", field(name, box), offers);
}
