// A Stryker ignorer. Vue moves the arguments of these macros out of <script setup>, where Stryker keeps its switches,
// so one mutant in them would keep the component from compiling. Remove it once `doctor` names the direct engine.
const MACROS = ['defineProps', 'defineEmits', 'defineModel', 'defineOptions', 'withDefaults'];

function shouldIgnore({ node }) {
  const call = node.type === 'ExpressionStatement' ? node.expression : node;
  return MACROS.includes(call.callee?.name) ? 'Stryker cannot switch a mutant in a compiler macro of Vue' : undefined;
}

export const strykerPlugins = [{ kind: 'Ignore', name: 'vue-macros', value: { shouldIgnore } }];
