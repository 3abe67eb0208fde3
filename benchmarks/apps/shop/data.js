// Prints the shop's records as JSON: the same ones each time, with dates that end today.
import { faker } from "@faker-js/faker";
import generateData from "data-generator-retail";

faker.seed(1);
Math.random = () => faker.number.float();

/** A drawing in place of a picture that the generator takes from its maker's host. */
function drawing() {
  const [ground, disc] = [faker.color.rgb(), faker.color.rgb()];
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="240" height="160">
    <path d="M0 0h240v160H0z" fill="${ground}"/><circle cx="120" cy="80" r="50" fill="${disc}"/></svg>`;
  return `data:image/svg+xml;base64,${btoa(svg)}`;
}

const { settings: _, ...data } = generateData();
for (const customer of data.customers) {
  customer.avatar = undefined;
  customer.email = customer.email.toLowerCase().replace(/@.*/, "@example.com");
}
for (const product of data.products) product.image = product.thumbnail = drawing();
data.settings = [{ id: 1, name: "Poster Shop", currency: "USD", tax_rate: 0.2, open: true }];
console.log(JSON.stringify(data));
