// Makes Stryker mutate the functions inside a TypeScript cast, which it takes for a type and skips.
// An ignorer is the one kind of plugin that sees the syntax tree. This one ignores nothing.

function visitFunctionsInstead(cast) {
  const { skip } = cast;
  cast.skip = () => {
    const functions = [];
    cast.traverse({
      Function(inner) {
        functions.push(inner);
      },
    });
    const outermost = functions.filter((inner) => !functions.some((outer) => outer.isAncestor(inner)));
    for (const inner of outermost) inner.setContext(cast.context).visit();
    skip.call(cast);
  };
}

export const castIgnorer = {
  shouldIgnore(path) {
    if (path.isProgram()) path.traverse({ TSAsExpression: visitFunctionsInstead });
    return undefined;
  },
};
