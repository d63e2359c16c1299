
---Stands for null where `nil` would leave a hole.
---@type any
null = nil

---A value that comes later. `await` pauses the function that calls it, and gives the value or raises the error.
---@class Whipcord.Promise<T>: { await: fun(self: any): T }
local PromiseInstance = {}

---@param on_value? fun(value: any): any
---@param on_error? fun(error: any): any
---@return Whipcord.Promise<any>
function PromiseInstance:next(on_value, on_error) end

---@param on_error fun(error: any): any
---@return Whipcord.Promise<any>
function PromiseInstance:catch(on_error) end

---@param action fun(): any
---@return Whipcord.Promise<any>
function PromiseInstance:finally(action) end

Promise = {}

---@param executor fun(resolve: fun(value?: any), reject: fun(error: any))
---@return Whipcord.Promise<any>
function Promise.create(executor) end

---@param value? any
---@return Whipcord.Promise<any>
function Promise.resolve(value) end

---@param error any
---@return Whipcord.Promise<any>
function Promise.reject(error) end

---@param promises any[]
---@return Whipcord.Promise<any[]>
function Promise.all(promises) end
