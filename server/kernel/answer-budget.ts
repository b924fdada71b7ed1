/** Answers are promised to be under 5,000 tokens. The rest is room for the ways in which models count. */
export const ANSWER_TOKENS = 4400;
