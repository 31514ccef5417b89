export { decode, fromJson } from "./decode.ts";
export { type EncodeOptions, encode, toJson } from "./encode.ts";
export { EncodingError, type EncodingErrorCode, isEncodingError } from "./error.ts";
export { ENCODING_VERSION, type Json } from "./format.ts";
