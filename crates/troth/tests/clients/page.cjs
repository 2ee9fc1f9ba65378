// Opens the reports that the Rust test wrote, in Chromium.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function main() {
  const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
  const page = await browser.newPage();
  page.on("pageerror", (error) => assert.fail(error));
  page.on("dialog", () => assert.fail("a name ran as a script"));
  page.on("request", (request) => assert.match(request.url(), /^file:.*\.html$/));
  const open = (name) => page.goto(pathToFileURL(name).href);
  const texts = (selector) => page.locator(selector).allTextContents();

  await open("small.html");
  assert.deepEqual(await texts("h1"), ["nothing failed, and some checks are unverified"]);
  assert((await texts("#checks .name")).includes("</script><script>alert(1)</script> <img src=x>"));
  assert.deepEqual(await texts("#claims .badge"), ["unverified", "proved"]);
  assert.deepEqual(await texts("#requirements .root .badge"), ["tested", "unverified"]);
  assert.deepEqual(await texts("#decisions tbody code"), ["days > 300", "20", "days > 30", "12", "5"]);
  assert.deepEqual(await texts("#decisions .gap"), ["no check reached it"]);
  assert.deepEqual(await texts("#flows text"), ["Open", "Paid", "Void"]);
  await page.locator("#source .ran").first().waitFor();
  assert((await texts("#source .remark")).some((remark) => remark.includes("No check notices “>=”")));
  assert((await texts("#source .missed")).some((line) => line.includes("fn unused")));
  assert.match((await texts(".metric"))[0], /^small: 0.75 \(95% interval .* which is met.line 4: 0 /);
  const backgrounds = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.deepEqual(backgrounds, ["rgb(255, 255, 255)", "rgb(20, 23, 28)"]);

  await open("large.html");
  assert.equal((await texts("#checks .name")).length, 100);
  assert.equal((await texts("#checks .name"))[0], "case 41234");
  assert.match((await texts("#checks .explanation"))[0], /is false/);
  await page.getByLabel("Filter checks").fill("case 4999");
  assert.equal((await texts("#checks .name")).length, 11);
  await browser.close();
}

main();
