export * from "@/lib/domain/format";
