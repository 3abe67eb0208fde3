import Image from "@mui/icons-material/Image";
import Label from "@mui/icons-material/Label";
import People from "@mui/icons-material/People";
import Receipt from "@mui/icons-material/Receipt";
import Reviews from "@mui/icons-material/Reviews";
import Settings from "@mui/icons-material/Settings";
import ShoppingCart from "@mui/icons-material/ShoppingCart";
import { Card, CardHeader, Stack } from "@mui/material";
import fakeRest from "ra-data-fakerest";
import * as RA from "react-admin";
import { createRoot } from "react-dom/client";
import data from "./data.json";

const choices = (words) => words.split(" ").map((id) => ({ id, name: id.replace("_", " ") }));
const USD = { style: "currency", currency: "USD" };

// Each type of value, as the component that shows it, the one that edits it, and their props.
const text = [RA.TextField, RA.TextInput];
const prose = [RA.TextField, RA.TextInput, {}, { multiline: true, minRows: 4 }];
const email = [RA.EmailField, RA.TextInput, {}, { type: "email" }];
const number = [RA.NumberField, RA.NumberInput];
const money = [RA.NumberField, RA.NumberInput, { options: USD }];
const date = [RA.DateField, RA.DateInput];
const flag = [RA.BooleanField, RA.BooleanInput];
const picture = [RA.ImageField, RA.ImageInput];
const select = (words) => [RA.ChipField, RA.SelectInput, {}, { choices: choices(words) }];
const radios = (words) => [RA.ChipField, RA.RadioButtonGroupInput, {}, { choices: choices(words) }];
const ticks = (words) => [
  RA.TextArrayField,
  RA.CheckboxGroupInput,
  {},
  { choices: choices(words) },
];
const link = (reference) => [RA.ReferenceField, RA.ReferenceInput, { reference }, { reference }];

const field = ([source, [Field, , props]]) => <Field key={source} source={source} {...props} />;
const input = ([source, [, Input, , props]]) => <Input key={source} source={source} {...props} />;

const SEGMENTS = "collector compulsive ordered_once regular returns reviewer";
const RESOURCES = {
  orders: {
    icon: ShoppingCart,
    title: "reference",
    columns: "reference date customer_id status total",
    tabs: {
      summary: {
        reference: text,
        date,
        customer_id: link("customers"),
        status: select("ordered delivered cancelled"),
        returned: flag,
      },
      totals: { total_ex_taxes: money, delivery_fees: money, taxes: money, total: money },
    },
    related: ["invoices", "order_id"],
  },
  invoices: {
    icon: Receipt,
    columns: "date order_id customer_id total",
    tabs: {
      summary: { date, order_id: link("orders"), customer_id: link("customers") },
      totals: { tax_rate: number, taxes: money, total: money },
    },
  },
  customers: {
    icon: People,
    title: (customer) => `${customer.first_name} ${customer.last_name}`,
    columns: "first_name last_name last_seen total_spent has_newsletter",
    tabs: {
      identity: { first_name: text, last_name: text, email, birthday: date },
      address: { address: text, city: text, zipcode: text },
      marketing: {
        groups: ticks(SEGMENTS),
        has_newsletter: flag,
        last_seen: date,
        total_spent: money,
      },
    },
    related: ["orders", "customer_id"],
  },
  products: {
    icon: Image,
    title: "reference",
    columns: "reference category_id price stock",
    tabs: {
      details: { reference: text, category_id: link("categories"), price: money, stock: number },
      poster: { image: picture, width: number, height: number, description: prose },
    },
    related: ["reviews", "product_id"],
  },
  categories: {
    icon: Label,
    title: "name",
    columns: "name",
    tabs: { details: { name: text } },
    related: ["products", "category_id"],
  },
  reviews: {
    icon: Reviews,
    columns: "date customer_id product_id rating status",
    tabs: {
      details: {
        date,
        customer_id: link("customers"),
        product_id: link("products"),
        rating: number,
        comment: prose,
        status: radios("pending accepted rejected"),
      },
    },
  },
};

function columnsOf(name) {
  const types = Object.assign({}, ...Object.values(RESOURCES[name].tabs));
  return RESOURCES[name].columns.split(" ").map((source) => [source, types[source]]);
}

const Table = ({ name }) => (
  <RA.Datagrid bulkActionButtons={false}>{columnsOf(name).map(field)}</RA.Datagrid>
);

function resource([name, { icon, title, tabs, related }]) {
  const search = <RA.SearchInput key="q" source="q" alwaysOn />;
  const actions = (
    <RA.TopToolbar>
      <RA.SelectColumnsButton />
      <RA.FilterButton />
      <RA.CreateButton />
      <RA.ExportButton />
    </RA.TopToolbar>
  );
  const list = (
    <RA.List filters={[search, ...columnsOf(name).map(input)]} actions={actions}>
      <RA.DatagridConfigurable>
        {columnsOf(name).map(field)}
        <RA.ShowButton />
        <RA.EditButton />
        <RA.DeleteWithConfirmButton />
      </RA.DatagridConfigurable>
    </RA.List>
  );
  const tabsOf = (Tab, part) =>
    Object.entries(tabs).map(([tab, types], index) => (
      <Tab key={tab} label={tab} path={index ? tab : undefined}>
        {Object.entries(types).map(part)}
      </Tab>
    ));
  const show = (
    <RA.Show>
      <RA.TabbedShowLayout>
        {tabsOf(RA.TabbedShowLayout.Tab, field)}
        {related && (
          <RA.TabbedShowLayout.Tab label={related[0]} path={related[0]}>
            <RA.ReferenceManyField reference={related[0]} target={related[1]} label={false}>
              <Table name={related[0]} />
            </RA.ReferenceManyField>
          </RA.TabbedShowLayout.Tab>
        )}
      </RA.TabbedShowLayout>
    </RA.Show>
  );
  const edit = (
    <RA.Edit mutationMode="pessimistic">
      <RA.TabbedForm>{tabsOf(RA.TabbedForm.Tab, input)}</RA.TabbedForm>
    </RA.Edit>
  );
  const create = (
    <RA.Create>
      <RA.SimpleForm>{Object.values(tabs).flatMap(Object.entries).map(input)}</RA.SimpleForm>
    </RA.Create>
  );
  const screens = { list, show, edit, create };
  return (
    <RA.Resource key={name} name={name} icon={icon} recordRepresentation={title} {...screens} />
  );
}

const Waiting = ({ name, status, title }) => (
  <Card>
    <CardHeader title={title} />
    <RA.ListBase resource={name} filter={{ status }} perPage={5} disableSyncWithLocation>
      <Table name={name} />
    </RA.ListBase>
  </Card>
);

const Dashboard = () => (
  <Stack spacing={2} sx={{ mt: 2 }}>
    <RA.Title title="Poster Shop" />
    <Waiting name="orders" status="ordered" title="Orders to send" />
    <Waiting name="reviews" status="pending" title="Reviews to check" />
  </Stack>
);

const SETTINGS = { name: text, currency: select("USD EUR GBP"), tax_rate: number, open: flag };
const settings = (
  <RA.Edit id={1} title="Settings" redirect={false}>
    <RA.SimpleForm>{Object.entries(SETTINGS).map(input)}</RA.SimpleForm>
  </RA.Edit>
);

const authProvider = {
  login: async ({ username }) => localStorage.setItem("username", username),
  logout: async () => localStorage.removeItem("username"),
  checkAuth: async () => {
    if (!localStorage.getItem("username")) throw new Error("Please sign in");
  },
  checkError: async () => {},
  getIdentity: async () => ({ id: 1, fullName: localStorage.getItem("username") }),
};

createRoot(document.getElementById("root")).render(
  <RA.Admin
    {...{ authProvider, dashboard: Dashboard }}
    dataProvider={fakeRest(data)}
    requireAuth
    disableTelemetry
  >
    {Object.entries(RESOURCES).map(resource)}
    <RA.Resource name="settings" icon={Settings} list={settings} />
  </RA.Admin>,
);
