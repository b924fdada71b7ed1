import { useDefaultSearch } from "./properties";

// An earlier file in this worker may have chosen a search of its own.
useDefaultSearch();
