// `DOMException`, from the Web IDL standard.

/** The errors that have a code, from 1 up, and each code's constant. A dash marks a retired name. */
const CODES = (
  'IndexSize INDEX_SIZE,- DOMSTRING_SIZE,HierarchyRequest HIERARCHY_REQUEST,WrongDocument WRONG_DOCUMENT,' +
  'InvalidCharacter INVALID_CHARACTER,- NO_DATA_ALLOWED,NoModificationAllowed NO_MODIFICATION_ALLOWED,' +
  'NotFound NOT_FOUND,NotSupported NOT_SUPPORTED,InUseAttribute INUSE_ATTRIBUTE,InvalidState INVALID_STATE,' +
  'Syntax SYNTAX,InvalidModification INVALID_MODIFICATION,Namespace NAMESPACE,InvalidAccess INVALID_ACCESS,' +
  '- VALIDATION,TypeMismatch TYPE_MISMATCH,Security SECURITY,Network NETWORK,Abort ABORT,' +
  'URLMismatch URL_MISMATCH,QuotaExceeded QUOTA_EXCEEDED,Timeout TIMEOUT,InvalidNodeType INVALID_NODE_TYPE,' +
  'DataClone DATA_CLONE'
)
  .split(',')
  .map((pair) => pair.split(' '));

class DOMException extends Error {
  constructor(message = '', name = 'Error') {
    super(`${message}`);
    Object.defineProperty(this, 'name', { value: `${name}`, writable: true, configurable: true });
  }

  get code() {
    return CODES.findIndex(([name]) => name !== '-' && `${name}Error` === this.name) + 1;
  }

  get [Symbol.toStringTag]() {
    return 'DOMException';
  }
}

CODES.forEach(([, constant], index) => {
  for (const home of [DOMException, DOMException.prototype]) {
    Object.defineProperty(home, `${constant}_ERR`, { value: index + 1 });
  }
});

exports.DOMException = DOMException;
