// The peers: node playwright.mjs documented|tuned BROWSER OUT URL...
// Both take a full-page screenshot of each view and run axe-core on it.
import { AxeBuilder } from "@axe-core/playwright";
import axe from "axe-core";
import { chromium } from "playwright-core";

const [style, executablePath, out, ...urls] = process.argv.slice(2);
const viewports = [{ width: 375, height: 812 }, { width: 768, height: 1024 }, { width: 1280, height: 800 }];
const browser = await chromium.launch({ executablePath });
const context = await browser.newContext();
let views = 0;

/** As Playwright's guide to accessibility testing has it: load each view, then ask AxeBuilder. */
async function documented() {
  const page = await context.newPage();
  for (const url of urls) {
    for (const viewport of viewports) {
      await page.setViewportSize(viewport);
      await page.goto(url);
      await page.waitForSelector("main h1");
      await page.screenshot({ path: `${out}/${views++}.png`, fullPage: true });
      await new AxeBuilder({ page }).analyze();
    }
  }
}

/** One of two tabs. It loads each route and axe-core once, and resizes without reloading. */
async function tuned() {
  const page = await context.newPage();
  for (let url; (url = urls.shift()); ) {
    await page.goto(url);
    await page.waitForSelector("main h1");
    await page.evaluate(`${axe.source}; 0`);
    for (const viewport of viewports) {
      await page.setViewportSize(viewport);
      await page.screenshot({ path: `${out}/${views++}.png`, fullPage: true });
      await page.evaluate('axe.run({ resultTypes: ["violations"] }).then((r) => r.violations.length)');
    }
  }
}

await (style === "tuned" ? Promise.all([tuned(), tuned()]) : documented());
await browser.close();
