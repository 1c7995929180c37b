ê
acmekkkkkkkkkkkkkkkk 