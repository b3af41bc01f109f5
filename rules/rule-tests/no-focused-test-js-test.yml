id: no-focused-test-js
valid:
  - 'it("adds", () => {});'
  - 'query.only("name");'
  - 'React.Children.only(children);'
  - 'const focused = test.only;'
  - 'context.only();'
  - '// it.only("adds", () => {});'
invalid:
  - 'it.only("adds", () => {});'
  - 'describe.only(Cart.name, function () {});'
  - 'test.describe.only("cart", () => {});'
  - 'test.concurrent.only(`adds`, run);'
  - 'it.only.each([1, 2])("adds %d", (n) => {});'
