// The two libraries under ../vendor.
declare const dagre: any;
declare const d3: any;
