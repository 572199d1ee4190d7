//! The methods of the runtime that compiled code calls without the bytecode naming them.

use super::{MethodId, RUNTIME_PACKAGE, World};
use crate::error::Result;

/// A method of `cortado.runtime`: its class's simple name, and its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Helper(&'static str, &'static str);

impl Helper {
    pub(crate) const ENTRY: Self = Self("Startup", "enter");
    pub(crate) const NEW_INSTANCE: Self = Self("Allocator", "newInstance");
    pub(crate) const NEW_ARRAY: Self = Self("Allocator", "newArray");
    pub(crate) const NEW_ARRAYS: Self = Self("Allocator", "newArrays");
    pub(crate) const RAISE: Self = Self("Exceptions", "raise");
    pub(crate) const RAISE_AGAIN: Self = Self("Exceptions", "raiseAgain");
    pub(crate) const CAUGHT: Self = Self("Exceptions", "caught");
    pub(crate) const LOCK: Self = Self("Monitors", "enter");
    pub(crate) const UNLOCK: Self = Self("Monitors", "exit");
    pub(crate) const UNLOCK_CHECKED: Self = Self("Monitors", "exitChecked");
    pub(crate) const LOCK_WIDE: Self = Self("Atomics", "lockWide");
    pub(crate) const UNLOCK_WIDE: Self = Self("Atomics", "unlockWide");
    pub(crate) const BARRIER: Self = Self("Barrier", "afterStore");
    pub(crate) const DELETION_BARRIER: Self = Self("DeletionBarrier", "beforeStore");
    pub(crate) const CROSS_WATERMARK: Self = Self("Watermarks", "cross");
    pub(crate) const CROSS_AND_POLL: Self = Self("Watermarks", "crossAndPoll");
    pub(crate) const POLL: Self = Self("Safepoints", "poll");
    pub(crate) const CHECK_STORE: Self = Self("TypeChecks", "checkStore");
    pub(crate) const CHECK_CAST: Self = Self("TypeChecks", "checkCast");
    pub(crate) const INSTANCE_OF: Self = Self("TypeChecks", "instanceOf");
    pub(crate) const OPEN_CHECK_STORE: Self = Self("OpenChecks", "checkStore");
    pub(crate) const OPEN_IS_INSTANCE: Self = Self("OpenChecks", "isInstance");
    pub(crate) const FIND_METHOD: Self = Self("Dispatch", "find");
    pub(crate) const DESCRIPTION: Self = Self("Metadata", "descriptionOf");
    pub(crate) const NULL_POINTER: Self = Self("Failures", "nullPointer");
    pub(crate) const BAD_INDEX: Self = Self("Failures", "index");
    pub(crate) const BAD_DIVISOR: Self = Self("Failures", "division");
    pub(crate) const BAD_LENGTH: Self = Self("Failures", "arrayLength");
    pub(crate) const BAD_CAST: Self = Self("Failures", "cast");
    pub(crate) const ABSTRACT_METHOD: Self = Self("Failures", "abstractMethod");
    pub(crate) const MISSING_CLASS: Self = Self("Linkage", "missingClass");
    pub(crate) const CIRCULAR_CLASS: Self = Self("Linkage", "circularClass");
    pub(crate) const MISSING_FIELD: Self = Self("Linkage", "missingField");
    pub(crate) const MISSING_METHOD: Self = Self("Linkage", "missingMethod");
    pub(crate) const ILLEGAL_ACCESS: Self = Self("Linkage", "illegalAccess");
    pub(crate) const INCOMPATIBLE_CHANGE: Self = Self("Linkage", "incompatibleChange");
    pub(crate) const ABSTRACT_CLASS: Self = Self("Linkage", "abstractClass");
    pub(crate) const ABSTRACT_CALL: Self = Self("Linkage", "abstractMethod");
    pub(crate) const CHECK_INTERFACE: Self = Self("Linkage", "checkInterface");
    pub(crate) const UNSUPPORTED: Self = Self("Linkage", "unsupported");
    pub(crate) const SET_CALLER: Self = Self("Callers", "set");
    pub(crate) const PROXIED_METHOD: Self = Self("Proxies", "method");
    pub(crate) const CALL_HANDLER: Self = Self("Proxies", "callHandler");
    pub(crate) const METHOD_TYPE: Self = Self("Dynamic", "methodType");
    pub(crate) const FIELD_HANDLE: Self = Self("Dynamic", "fieldHandle");
    pub(crate) const METHOD_HANDLE: Self = Self("Dynamic", "methodHandle");
    pub(crate) const CONSTRUCTOR_HANDLE: Self = Self("Dynamic", "constructorHandle");
    pub(crate) const INVOKE_HANDLE: Self = Self("Dynamic", "invoke");
    pub(crate) const INVOKE_HANDLE_EXACTLY: Self = Self("Dynamic", "invokeExactly");
    pub(crate) const INVOKE_SITE: Self = Self("Dynamic", "invokeSite");
    pub(crate) const BOOTSTRAP: Self = Self("Dynamic", "bootstrap");
    pub(crate) const HELD_CONSTANT: Self = Self("Dynamic", "heldConstant");
    pub(crate) const SERIALIZE_LAMBDA: Self = Self("Dynamic", "serializeLambda");
    pub(crate) const IS_TEXT: Self = Self("Switches", "isText");
    pub(crate) const IS_NUMBER: Self = Self("Switches", "isNumber");
    pub(crate) const IS_NAMED: Self = Self("Switches", "isNamed");
    pub(crate) const STACK_OVERFLOW: Self = Self("Failures", "stackOverflow");
    pub(crate) const BEGIN_INITIALIZATION: Self = Self("ClassState", "begin");
    pub(crate) const FINISH_INITIALIZATION: Self = Self("ClassState", "finish");
    pub(crate) const FAIL_INITIALIZATION: Self = Self("ClassState", "fail");

    /// For one that only a single module names. The class may be in a subpackage, as `jni/Locals` is.
    pub(crate) const fn new(class: &'static str, method: &'static str) -> Self {
        Self(class, method)
    }
}

impl World {
    pub(crate) fn load_helper(&mut self, helper: Helper) -> Result<MethodId> {
        if let Some(&method) = self.helpers.get(&helper) {
            return Ok(method);
        }
        let class = self.class(&format!("{RUNTIME_PACKAGE}/{}", helper.0))?;
        let method = self.named_method(class, helper.1)?;
        self.helpers.insert(helper, method);
        Ok(method)
    }

    /// Makes another method stand for [`Helper::ENTRY`].
    pub(crate) fn start_at(&mut self, helper: Helper) -> Result<()> {
        let method = self.load_helper(helper)?;
        self.helpers.insert(Helper::ENTRY, method);
        Ok(())
    }

    pub(crate) fn is_helper(&self, method: MethodId, helper: Helper) -> bool {
        self.helpers.get(&helper) == Some(&method)
    }

    /// A helper that reachability has asked for.
    pub(crate) fn helper(&self, helper: Helper) -> MethodId {
        self.helpers[&helper]
    }
}
