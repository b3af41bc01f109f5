import json

from tests import tools
from tests.sandbox import places

OPTIONS = {"strict": True, "skipLibCheck": True, "types": [], "lib": ["es2020"]}
OPTIONS |= {"module": "esnext", "moduleResolution": "bundler"}
SITE = {
    "site/package.json": '{"devDependencies": {"vue": "*", "vue-tsc": "*"}}',
    "site/tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
    "site/tsconfig.app.json": json.dumps({"compilerOptions": OPTIONS, "include": ["src"]}),
    "site/src/price.ts": "export const price = 1;\n",
    "site/src/main.ts": 'export { default } from "./Cart.vue";\n',
    "site/src/Cart.vue": """\
<script setup lang="ts">
import { price } from "./price";
const old: boolean = "debt";
</script>
<template>{{ price.toFixed() }} {{ old }}</template>
""",
}


def test_a_template_that_a_change_breaks_is_found_by_vue_tsc_alone(box):
    tools.provide_linter(box, "vue-tsc", package="site")
    box.commit(SITE)
    box.put("site/src/price.ts", "export const price = true;\n")
    report = box.check("--only=tsc,vue-tsc")
    assert places(report) == [("site/src/Cart.vue", 5, "TS2339")]
    assert report["findings"][0]["oracle"] == "vue-tsc"
    assert set(tools.endings(report)) == {("ran", None)}


def test_a_missing_vue_tsc_is_named(box):
    box.commit(SITE)
    box.put("site/src/New.vue", "<template>new</template>\n")
    assert "vue-tsc is not available" in tools.skip_reason(box.check("--only=vue-tsc"))
