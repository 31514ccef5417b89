import { z } from "zod";
import { maxPasswordLength, minPasswordLength } from "@/lib/domain/access/team";

export const emailAddress = z.string().trim().toLowerCase().pipe(z.email().max(254));

export const newPassword = z.string().min(minPasswordLength).max(maxPasswordLength);
